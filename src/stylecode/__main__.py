from stylecode.cli import run

run()
