"""`kala compare` and `kala demo`."""

import sys
from contextlib import AsyncExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Exit, Option

from bot.core.errors import KalaError

if TYPE_CHECKING:
    from bot.cli.compare.results import Results
    from bot.config.settings import Settings
    from bot.core.model import Model


def compare(
    scripted: Annotated[bool, Option("--scripted", help="Use a scripted model: free, offline, and no judge.")] = False,
    questions: Annotated[Path | None, Option(help="Your golden questions, as YAML or JSON.")] = None,
    corpus: Annotated[Path | None, Option(help="The folder of notes that they are about.")] = None,
    limit: Annotated[int | None, Option(min=1, help="Ask only so many, taking the kinds in turn.")] = None,
    max_tokens: Annotated[int | None, Option(min=1, help="Cut each reply at so many tokens.")] = None,
    chart: Annotated[Path | None, Option(help="Where the chart goes. Default: compare.png in the data folder.")] = None,
    as_json: Annotated[bool, Option("--json", help="Print JSON.")] = False,
) -> None:
    """Compare the roundtable with one agent on golden questions. Ctrl-C reports those that are finished."""
    from bot.cli.compare import golden
    from bot.cli.compare.results import Results
    from bot.cli.compare.run import Comparison, Metered, contest
    from bot.cli.process import run_process

    if corpus and not questions:
        raise KalaError("The built-in questions are about the built-in notes. Give --questions with --corpus.")
    if questions and not corpus:
        raise KalaError("Give --corpus with --questions: the folder of notes that your questions are about.")
    if chart and chart.suffix.lower() != ".png":
        raise KalaError("The chart is a PNG. Give --chart a name that ends in .png.")
    asked = golden.spread(golden.read_questions(questions or golden.QUESTIONS), limit)
    rows: list[Comparison] = []

    def done(row: Comparison) -> None:
        rows.append(row)
        print(f"{len(rows)}/{len(asked)} {row.kind}: {row.question[:80]}", file=sys.stderr, flush=True)

    async def main(settings: "Settings") -> None:
        async with AsyncExitStack() as stack:
            model = Metered(await _model(settings, scripted, stack), max_tokens)
            try:
                await contest(model, corpus or golden.CORPUS, asked, done)
            finally:
                if rows:
                    await _report(
                        Results(model.name, scripted, rows), chart or settings.data_dir / "compare.png", as_json
                    )

    raise Exit(run_process(main))


async def _model(settings: "Settings", scripted: bool, stack: AsyncExitStack) -> "Model":
    from bot.cli.compare.reader import read
    from bot.models import Models
    from bot.models.scripted import ScriptedModel

    models = Models(settings, ScriptedModel(read) if scripted else None)
    stack.push_async_callback(models.close)
    await models.warm_up()
    return models.get()


async def _report(results: "Results", chart: Path, as_json: bool) -> None:
    """Print the figures before saving the chart, so that a failure to save doesn't lose paid-for results."""
    print(results.as_json(str(chart)) if as_json else f"{results.table()}\n\nChart: {chart}")
    try:
        chart.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        chart.write_bytes(await results.chart())
    except OSError as error:
        raise KalaError(f"Can't write the chart to {chart}: {error.strerror}. Choose another --chart.") from None


def demo() -> None:
    """Watch a short tour, offline, on a scripted model."""
    import asyncio

    from bot.cli.compare.tour import tour

    asyncio.run(tour())
