from typer.testing import CliRunner

from yoked.cli.main import app


def test_a_study_of_the_built_in_set_has_no_flags(tmp_path):
    runner, study = CliRunner(), str(tmp_path / "study")
    assert runner.invoke(app, ["init", study], catch_exceptions=False).exit_code == 0
    result = runner.invoke(app, ["stimuli", "check", study], catch_exceptions=False)
    assert result.stdout.splitlines() == ["Nothing is flagged.", str(tmp_path / "study" / "audit.html")]
    page = (tmp_path / "study" / "audit.html").read_text(encoding="utf-8")
    every_variant, every_recording = page.split("Every variant")[1].split("Every recording")
    assert (every_variant.count("<img"), every_recording.count("<audio")) == (630, 756)
