from pathlib import Path

SUPPORT = Path(__file__).parent / "tests" / "support"

pytest_plugins = [f"tests.support.{module.stem}" for module in sorted(SUPPORT.glob("[!_]*.py"))]
