from openclaw_tools.cli import app

app(prog_name="openclaw-tools")
