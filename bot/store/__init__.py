"""What Kala keeps in SQL. Each module holds plain functions of a connection, which `Database` runs."""
