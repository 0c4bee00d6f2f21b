import random
import tracemalloc

from agents.bundles.store import bundle_folder


def test_a_large_upload_arrives_whole_and_is_never_held_in_memory(api, tmp_path):
    content = random.Random(0).randbytes(2**26 + 1)
    (path := tmp_path / "large.bin").write_bytes(content)
    api.get("/heads")  # loads the API's modules
    tracemalloc.start()
    try:
        with path.open("rb") as file:
            answer = api.post("/uploads", files={"file": file})
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert (bundle_folder(answer.json()["id"]) / "large.bin").read_bytes() == content
    assert peak < 0.75 * len(content)
