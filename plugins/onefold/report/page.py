"""Put the page together."""

from concurrent.futures import ThreadPoolExecutor
from datetime import date
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from onefold.config import Config
from onefold.config.layout import stocks_of
from onefold.evaluation.evidence import Evidence
from onefold.evaluation.measures import measures_of, percent
from onefold.report import charts, counts
from onefold.tracking.chart import weights_chart
from onefold.warehouse.database import Database
from onefold.warehouse.runs import last_published


def page(database: Database, config: Config, evidence: Evidence) -> str:
    run = last_published(database)
    weights, months = counts.weights(database, config), counts.months(database)
    with ThreadPoolExecutor(1) as counting:  # Postgres counts while Python draws
        rules = counting.submit(counts.rule_costs, database, config) if evidence.has_work else None
        figures = {
            "weights": weights_chart(weights) if weights else None,
            "histogram": charts.histogram(evidence.pairs) if evidence.pairs.height else None,
            "curves": charts.curves(evidence),
            "trend": charts.trend(months) if len(months) > 1 else None,
        }
        drawn = {name: figure and charts.inline(figure) for name, figure in figures.items()}
    templates = Environment(
        loader=FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {"n": "{:,.0f}".format, "percent": percent}
    return templates.get_template("page.html.j2").render(
        config=config,
        run=run,
        today=date.today(),
        measures=measures_of(config, evidence),
        reviews=counts.held_for_review(database),
        stocks=stocks_of(config),
        entities=counts.entities(database) if config.dedupe else None,
        stages=counts.stages(config, run),
        profiles=counts.profiles(config, run),
        rules=rules and rules.result(),
        months=months,
        charts=drawn,
    )
