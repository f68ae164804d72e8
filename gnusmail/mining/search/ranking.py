"""BM25 over a query's words and phrases, then feedback from the best results."""

import json
import math
import sqlite3
from typing import NamedTuple

from gnusmail.core.text import STOP_WORDS
from gnusmail.mining.search import feedback
from gnusmail.mining.search.filters import FilterSql
from gnusmail.mining.search.prefixes import prefix_expression
from gnusmail.mining.search.query import Query, expression

POOL = 200  # the results that phrases and feedback may reorder

_BM25 = "-bm25(words, 4, 1, 1)"  # a word in the subject counts as four
_MANY = 10_000  # matches, below which a common word costs too little time to be worth leaving out
_SHORTEST_BEGINNING = 3  # letters that a word without a star needs to count as a beginning


class Weights(NamedTuple):
    """How much phrases and relevance feedback add to a BM25 score."""

    phrases: float = 0.15
    feedback: float = 1.0


DEFAULT_WEIGHTS = Weights()


class SearchResult(NamedTuple):
    """A message that matches a query."""

    message_id: str | None
    folder: str
    subject: str
    sender: str
    date: str | None
    score: float
    fingerprint: bytes
    server_id: str | None
    key: str  # of its copy in that folder


def search(
    index: sqlite3.Connection, query: Query, top: int, weights: Weights = DEFAULT_WEIGHTS
) -> list[SearchResult]:
    """The best matches, best first. Of equal ones, the newer comes first."""
    sql, top = FilterSql(index, query.filters), min(top, 1 << 31)
    if not query.terms:
        return _newest(index, sql, top) if query.filters else []
    # Whole words come first. Their beginnings count only where those are lacking.
    open_ended = {term for term in query.terms if _may_be_beginning(term)} | query.starred
    beginnings = {term for term in open_ended if term in query.starred or not _occurs(index, term)}
    scores = _scores(index, query, sql, beginnings, top, weights)
    if len(scores) < top and open_ended != beginnings:
        more = _scores(index, query, sql, open_ended, top, weights)
        scale = min(scores.values()) / max(more.values()) / 2 if scores and more else 1
        scores = {message: scale * score for message, score in more.items()} | scores
    results = [_result(index, sql, message, score) for message, score in scores.items()]
    return sorted(results, key=lambda result: (result.score, result.date or ""), reverse=True)[:top]


def _newest(index: sqlite3.Connection, sql: FilterSql, top: int) -> list[SearchResult]:
    select = f"SELECT id FROM messages WHERE {sql.condition} ORDER BY date DESC, id DESC LIMIT :top"
    rows = index.execute(select, {**sql.values, "top": top}).fetchall()
    return [_result(index, sql, message, 0.0) for (message,) in rows]


def _may_be_beginning(term: str) -> bool:
    return len(term) >= _SHORTEST_BEGINNING and not term.isdigit() and term not in STOP_WORDS


def _occurs(index: sqlite3.Connection, term: str) -> bool:
    return bool(index.execute("SELECT 1 FROM words(?) LIMIT 1", (expression([term]),)).fetchone())


def _scores(
    index: sqlite3.Connection,
    query: Query,
    sql: FilterSql,
    beginnings: set[str],
    top: int,
    weights: Weights,
) -> dict[int, float]:
    # A filtered search keeps common words, since its few messages may match no other.
    rare = query.terms if query.filters else [term for term in query.terms if not _is_everywhere(index, term)]
    match = " OR ".join(
        prefix_expression(term) if term in beginnings else expression([term])
        for term in dict.fromkeys(rare or query.terms)
    )
    if query.required:
        match = f"({match}) AND {expression(query.required, 'AND')}"
    limit = max(top, POOL)
    scores = _best_filtered(index, match, sql, limit) if query.filters else _best_matches(index, match, limit)
    if not scores:
        return {}
    for message, score in _phrase_scores(index, query, list(scores)):
        scores[message] += weights.phrases * score
    ranked = sorted(scores, key=scores.__getitem__, reverse=True)
    pool, best = ranked[:POOL], scores[ranked[0]]
    for message, similarity in zip(pool, _feedback_scores(index, pool, scores), strict=True):
        scores[message] += weights.feedback * best * similarity
    return {message: scores[message] for message in ranked}


def _best_filtered(index: sqlite3.Connection, match: str, sql: FilterSql, limit: int) -> dict[int, float]:
    select = f"""
        SELECT id, {_BM25} AS score FROM words(:match) CROSS JOIN messages ON id = words.rowid
        WHERE {sql.condition} ORDER BY score DESC, id DESC LIMIT :limit"""
    return dict(index.execute(select, {**sql.values, "match": match, "limit": limit}))


def _best_matches(index: sqlite3.Connection, match: str, limit: int) -> dict[int, float]:
    select = f"""
        SELECT id, score, EXISTS (SELECT 1 FROM places WHERE message = id) FROM (
            SELECT rowid AS id, {_BM25} AS score FROM words(?) ORDER BY score DESC, id DESC LIMIT ?
        )"""
    # Some matches are of deleted mail. Keeping a few spares is much quicker than sorting them all.
    for depth in (2 * limit, -1):
        rows = index.execute(select, (match, depth)).fetchall()
        present = [(message, score) for message, score, is_present in rows if is_present]
        if len(present) >= limit or len(rows) < depth:
            break
    return dict(present[:limit])


def _is_everywhere(index: sqlite3.Connection, term: str) -> bool:
    """Whether half of the messages have the word. FTS5 gives it no weight then, but is slow to score it."""
    select = "SELECT count(*) > max(?, (SELECT count(*) FROM messages) / 2) FROM words(?)"
    return bool(index.execute(select, (_MANY, expression([term]))).fetchone()[0])


def _phrase_scores(index: sqlite3.Connection, query: Query, messages: list[int]) -> list[tuple[int, float]]:
    """BM25 of the query's phrases. FTS5 knows where words stand, so phrases need no index of their own."""
    if not query.phrases:
        return []
    select = f"SELECT rowid, {_BM25} FROM words(?) WHERE +rowid IN (SELECT value FROM json_each(?))"
    return index.execute(select, (expression(query.phrases), json.dumps(messages))).fetchall()


def _feedback_scores(index: sqlite3.Connection, pool: list[int], scores: dict[int, float]) -> list[float]:
    summaries = [
        index.execute("SELECT gist FROM messages WHERE id = ?", (one,)).fetchone()[0] for one in pool
    ]
    codes = json.dumps(sorted({code for summary in summaries for code in feedback.codes(summary)}))
    (total,) = index.execute("SELECT count(*) FROM messages").fetchone()
    counts = index.execute("SELECT code, messages FROM json_each(?) JOIN spread ON code = value", (codes,))
    idf = {code: math.log((total + 1) / messages) for code, messages in counts}
    return feedback.similarities(summaries, [scores[message] for message in pool], idf)


def _result(index: sqlite3.Connection, sql: FilterSql, message: int, score: float) -> SearchResult:
    select = f"""
        SELECT message_id, folder, subject, sender, date, :score, fingerprint, identity, key
        FROM messages JOIN places ON message = id JOIN folders ON name = folder
        WHERE id = :id AND +{sql.place} ORDER BY standing, name"""
    return SearchResult(*index.execute(select, {**sql.values, "score": score, "id": message}).fetchone())
