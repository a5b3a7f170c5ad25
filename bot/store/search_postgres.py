"""The full-text index on PostgreSQL: a `tsvector` under a GIN index. Terms arrive ready, so no dictionary is used."""

import heapq
import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from sqlalchemy import Connection, Engine, Row, Table
from sqlalchemy.exc import DBAPIError, SQLAlchemyError

from bot.store.search import FORMAT, MAX_REPEATS, IndexedDocument, IndexFault, Match

MAX_RANKED = 1000
MIN_GUESS = 200
MAX_VECTOR_BYTES = 900_000
"""PostgreSQL refuses a `tsvector` of 1 MiB."""
CREATION_LOCK = 0x4B616C62
WRITE_LOCK = 0x4B616C63

_POSITIONS = [",".join(map(str, range(1, n + 1))) for n in range(MAX_REPEATS + 1)]


class PostgresIndex:
    def __init__(self, engine: Engine, name: str, companions: Sequence[Table] = ()) -> None:
        self._engine, self._name, self._companions = engine, name, companions
        self._table = f"search_{name}_{FORMAT}"
        self._created = False

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        with self._using() as db:
            db.exec_driver_sql("SET LOCAL jit = off; SET LOCAL max_parallel_workers_per_gather = 0")
            yield db

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        with self._using() as db:
            lock = f"pg_advisory_xact_lock({WRITE_LOCK}, hashtext('{self._table}'))"
            patience = "idle_in_transaction_session_timeout = '5min'"  # a long note's terms take time to prepare
            db.exec_driver_sql(f"SET LOCAL synchronous_commit = off; SET LOCAL {patience}; SELECT {lock}")
            yield db

    def update(self, db: Connection, documents: Sequence[IndexedDocument], gone: Sequence[str] = ()) -> None:
        columns = [d.name for d in documents], [d.stamp for d in documents], [_vector(d.terms) for d in documents]
        db.exec_driver_sql(f"DELETE FROM {self._table} WHERE name = ANY(%s::text[])", (list(gone),))
        db.exec_driver_sql(
            f"INSERT INTO {self._table} SELECT name, stamp, terms::tsvector"
            " FROM unnest(%b::text[], %b::text[], %b::text[]) AS new (name, stamp, terms)"
            " ON CONFLICT (name) DO UPDATE SET stamp = excluded.stamp, terms = excluded.terms",
            columns,
        )

    def clear(self) -> None:
        with self._using() as db:
            db.exec_driver_sql(f"TRUNCATE {self._table}")
            db.exec_driver_sql(f"COMMENT ON TABLE {self._table} IS NULL")

    def stamps(self, names: Sequence[str]) -> dict[str, str]:
        rows = self._rows(f"SELECT name, stamp FROM {self._table} WHERE name = ANY(%s::text[])", list(names))
        return {row.name: row.stamp for row in rows}

    def page(self, after: str, limit: int) -> list[tuple[str, str]]:
        rows = self._rows(f"SELECT name, stamp FROM {self._table} WHERE name > %s ORDER BY name LIMIT %s", after, limit)
        return [(row.name, row.stamp) for row in rows]

    def last(self) -> tuple[str, str] | None:
        rows = self._rows(f"SELECT name, stamp FROM {self._table} ORDER BY name DESC LIMIT 1")
        return (rows[0].name, rows[0].stamp) if rows else None

    def counts(self, matches: Sequence[Match], cap: int) -> list[int]:
        """A count visits each row, so for common terms the planner's statistics stand in for it."""
        guesses = self._guesses(matches) if cap > MIN_GUESS and matches else [0] * len(matches)
        count = f"(SELECT count(*) FROM (SELECT FROM {self._table} WHERE terms @@ %s::tsquery LIMIT {cap}) AS found)"
        queries = [_query(match) for match, guess in zip(matches, guesses, strict=True) if guess < MIN_GUESS]
        counted = iter(self._rows(f"SELECT {', '.join([count] * len(queries))}", *queries)[0] if queries else ())
        return [next(counted) if guess < MIN_GUESS else min(guess, cap) for guess in guesses]

    def find(self, match: Match, limit: int) -> list[str]:
        rows = self._rows(f"SELECT name FROM {self._table} WHERE terms @@ %s::tsquery LIMIT %s", _query(match), limit)
        return [row.name for row in rows]

    def best(self, match: Match, limit: int) -> list[str]:
        # Ranked as one OR, because the rank of an AND measures distances, which these positions don't hold.
        query = (
            f"SELECT name FROM (SELECT name, terms FROM {self._table} WHERE terms @@ %s::tsquery LIMIT {MAX_RANKED})"
            " AS found ORDER BY ts_rank(terms, %s::tsquery, 1) DESC, name DESC LIMIT %s"
        )
        any_term = _query([tuple(term for terms in match for term in terms)])
        return [row.name for row in self._rows(query, _query(match), any_term, limit)]

    def is_built(self) -> bool:
        return bool(self._rows("SELECT obj_description(%s::regclass, 'pg_class')", self._table)[0][0])

    def compact(self) -> Iterator[None]:
        """Until a table is vacuumed, a count must visit its rows as well as its index."""
        for table in (self._table, *(companion.name for companion in self._companions)):
            with self._using(self._engine.execution_options(isolation_level="AUTOCOMMIT")) as db:
                db.exec_driver_sql(f"VACUUM (ANALYZE) {table}")
            yield

    def mark_built(self) -> None:
        with self._using() as db:
            db.exec_driver_sql(f"COMMENT ON TABLE {self._table} IS 'built'")

    def close(self) -> None:
        """The connections are the database's."""

    def _guesses(self, matches: Sequence[Match]) -> list[int]:
        rows = self._rows(
            "SELECT term, share, (SELECT reltuples FROM pg_class WHERE oid = %s::regclass) AS total FROM pg_stats,"
            " unnest(most_common_elems::text::text[], most_common_elem_freqs) AS common (term, share)"
            " WHERE schemaname = current_schema() AND tablename = %s AND attname = 'terms' AND term = ANY(%s::text[])",
            self._table,
            self._table,
            [term for match in matches for terms in match for term in terms],
        )
        shares, total = {row.term: row.share for row in rows}, rows[0].total if rows else 0
        return [int(total * math.prod(max(shares.get(t, 0) for t in terms) for terms in match)) for match in matches]

    def _rows(self, query: str, *values: object) -> Sequence[Row[Any]]:
        with self._using() as db:
            # The planner takes matching for cheap, and would read every vector to find a few.
            db.exec_driver_sql("SET LOCAL enable_seqscan = off; SET LOCAL jit = off")
            return db.exec_driver_sql(query, values).all()

    @contextmanager
    def _using(self, engine: Engine | None = None) -> Iterator[Connection]:
        try:
            if not self._created:
                self._create()
            with (engine or self._engine).begin() as db:
                yield db
        except SQLAlchemyError as error:
            self._created = False
            raise IndexFault(error.orig if isinstance(error, DBAPIError) else error) from None

    def _create(self) -> None:
        with self._engine.begin() as db:
            db.exec_driver_sql(f"SELECT pg_advisory_xact_lock({CREATION_LOCK})")
            tables = [self._table, *(companion.name for companion in self._companions)]
            if not all(db.exec_driver_sql("SELECT to_regclass(%s)", (table,)).scalar() for table in tables):
                for version in range(1, FORMAT + 1):
                    for table in tables:
                        db.exec_driver_sql(f"DROP TABLE IF EXISTS {table.rpartition('_')[0]}_{version}")
                db.exec_driver_sql(
                    f'CREATE TABLE {self._table} (name text COLLATE "C" PRIMARY KEY, stamp text, terms tsvector);'
                    f"ALTER TABLE {self._table} ALTER terms SET STORAGE MAIN, SET (toast_tuple_target = 8160);"
                    f"CREATE INDEX ON {self._table} USING gin (terms) WITH (gin_pending_list_limit = 512)"
                )
                for companion in self._companions:
                    companion.create(db)
        self._created = True


def _vector(terms: Mapping[str, int]) -> str:
    """Of a text with more distinct words than fit, the marks and the most used words are kept."""
    text = " ".join([f"'{term}':{_POSITIONS[min(n, MAX_REPEATS)]}" for term, n in terms.items()])
    if len(text.encode()) + 3 * len(terms) <= MAX_VECTOR_BYTES:
        return text
    kept = heapq.nlargest(len(terms) * 3 // 4, terms, key=lambda term: (term.startswith("§"), terms[term]))
    return _vector({term: terms[term] for term in kept})


def _query(match: Match) -> str:
    return " & ".join(f"({' | '.join(map(_quoted, terms))})" for terms in match)


def _quoted(term: str) -> str:
    return f"'{term[:-1]}':*" if term.endswith("*") else f"'{term}'"
