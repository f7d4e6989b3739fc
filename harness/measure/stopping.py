"""Which cells need no more samples, because their layout has lost beyond doubt."""

from statistics import median

from harness.results.model import USUAL_BUILDERS, Measurement, Result
from harness.results.ranking import means_by_round
from harness.results.statistics import differ, has_lost


def settled(result: Result, engine: str) -> set[tuple[str, str]]:
    """Each as its query and its layout's label. It is asked anew after every sample.

    The layout must have lost to the fastest and to each that ties with it, since any of those may
    be advised. The cell must have lost too, or the report could not say how they compare.
    """
    cells: dict[str, dict[str, Measurement]] = {}
    for cell in (each for each in result.measurements if each.engine == engine):
        cells.setdefault(cell.label, {})[cell.query] = cell
    asked = {query for own in cells.values() for query in own}
    queries = [query for query in result.queries if query.rows != 0 and query.name in asked]
    rounds = {
        label: means
        for label, own in cells.items()
        if all(cell.is_right for cell in own.values()) and (means := means_by_round(queries, own))
    }
    usual = [x for x in rounds if cells[x][queries[0].name].builder in USUAL_BUILDERS]
    if not usual:
        return set()
    best = min(usual, key=lambda label: median(rounds[label]))
    ties = usual if len(rounds[best]) >= result.run.rounds else []  # only then can they be told
    rivals = {best, *(label for label in ties if not differ(rounds[label], rounds[best]))}
    return {
        (query.name, label)
        for label in rounds
        if all(has_lost(rounds[label], rounds[rival]) for rival in rivals)
        for query in queries
        if all(has_lost(*(cells[x][query.name].seconds for x in (label, y))) for y in rivals)
    }
