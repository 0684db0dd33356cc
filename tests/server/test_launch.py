"""Building and serving from the command line."""

from tests.server.client import Client
from tests.support import generate_tone, run_python, start_command, write_audio


def test_page_gets_summary_and_terminal_gets_skipped_files(tmp_path):
    directory = write_audio(tmp_path / "sounds" / "tone.wav", generate_tone(300)).parent
    (directory / "broken.wav").write_text("not audio")
    with start_command("open", directory, "--no-browser", "--method", "pca") as process:
        try:
            job = Client(process.stdout.readline().strip()).wait_for_job()
        finally:
            process.terminate()
        terminal_output = process.communicate(timeout=30)[1]
    summary = f"1 item on the map {job['result']}."
    assert job["messages"] == [{"level": "info", "kind": "summary", "text": summary}]
    assert "Skipped broken.wav" in terminal_output


def test_status_and_launch_import_no_slow_library(audio_project):
    code = (
        "import sys\n"
        "from sonomap.project import Project\n"
        "Project(sys.argv[1]).status()\n"
        "print('numpy' in sys.modules)\n"
        "import sonomap.server.launch\n"
        "print('fastapi' in sys.modules)"
    )
    assert run_python("-c", code, audio_project.path).stdout.split() == ["False", "False"]
