"""`yoked stimuli`: audit and generation."""

from pathlib import Path
from typing import Annotated

import typer

from yoked.api.stimuli import check_stimuli, generate_stimuli
from yoked.cli.arguments import StudyFolder, whole_numbers

commands = typer.Typer(no_args_is_help=True)

_FLAGS_SHOWN = 20


@commands.command()
def check(
    study: StudyFolder,
    speaker_names: Annotated[
        bool,
        typer.Option("--speaker-names", help="Show speakers' and files' names on the page, not numbers."),
    ] = False,
) -> None:
    """Write a page with every picture and recording.

    It flags look-alikes, sound-alikes and misfits.
    """
    audit = check_stimuli(study, speaker_names=speaker_names)
    for flag in audit.flags[:_FLAGS_SHOWN]:
        print(f"{flag.fault.capitalize()}: {flag.message}")
    if len(audit.flags) > _FLAGS_SHOWN:
        print(f"{len(audit.flags) - _FLAGS_SHOWN} more flags are on the page.")
    if not audit.flags:
        print("Nothing is flagged.")
    print(audit.page)


@commands.command()
def generate(
    out: Annotated[Path, typer.Argument(metavar="OUT", help="A new or empty folder.")],
    objects: Annotated[
        int | None,
        typer.Option(help="How many objects and words. By default 60, or one for each of --words."),
    ] = None,
    seed: Annotated[int, typer.Option(help="Another seed gives another set.")] = 0,
    words: Annotated[
        Path | None, typer.Option(help="Your own word list, in place of new pseudowords.")
    ] = None,
    voice: Annotated[
        list[str] | None,
        typer.Option(
            help="A Piper voice, by name or .onnx path, with :speaker,speaker to choose among its speakers; "
            "or Flite's slt, rms or awb. Repeat it for several."
        ),
    ] = None,
    takes: Annotated[int, typer.Option(help="Recordings of each word by each speaker.")] = 2,
    views: Annotated[int, typer.Option(help="Turntable views of each object.")] = 1,
    word_distance: Annotated[
        str,
        typer.Option(
            metavar="N,N",
            help="Make families of words that differ in so many phonemes, from 1 (minimal pairs) to 4.",
        ),
    ] = "",
    object_distance: Annotated[
        str,
        typer.Option(
            metavar="N,N",
            help="Make families of objects that share their body (1), kind of body (2) or only colours (3).",
        ),
    ] = "",
    family_size: Annotated[
        int | None, typer.Option(help="Items in a family, from 2 (the default) to 6.")
    ] = None,
) -> None:
    """Make a fresh set of objects and spoken words.

    Give it to `yoked init` as --images and --audio.
    """
    made = generate_stimuli(
        out,
        objects,
        seed,
        words=words,
        voices=voice,
        takes=takes,
        views=views,
        word_distance=whole_numbers("--word-distance", word_distance),
        object_distance=whole_numbers("--object-distance", object_distance),
        family_size=family_size,
    )
    for problem in made.problems:
        print(f"Check: {problem}")
    print(f"{made.objects} objects, and {made.words} words in {made.recordings} recordings.")
    print(f"Speakers: {', '.join(made.speakers)}. Use the set with:")
    pairs = f' --pairs "{made.pairs}"' if made.pairs else ""
    print(f'yoked init STUDY --images "{made.images}" --audio "{made.audio}"{pairs}')
