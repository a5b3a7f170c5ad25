"""The loop put to work: durable steps, budgets, rights and approvals. Features are built on this."""
