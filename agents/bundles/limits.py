from agents.errors import Refusal

MAX_FILES = 100_000
MAX_BYTES = 4 * 1024**3  # of one bundle, with its zips unpacked
MAX_PATH_BYTES = 800
MAX_NAME_BYTES = 240  # file systems allow 255; the rest is room for " (2)"


def check_totals(files: int, size: int) -> None:
    mend = "Send fewer at a time, or use a workspace folder."
    if files > MAX_FILES:
        raise Refusal(f"That is more than {MAX_FILES:,} files. {mend}")
    if size > MAX_BYTES:
        raise Refusal(f"Those files come to more than {MAX_BYTES / 1024**3:g} GB unpacked. {mend}")
