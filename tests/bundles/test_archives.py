import io
import os
import stat
import zipfile

import pytest

from agents.bundles import archives
from agents.bundles.store import bundle_files, bundle_folder, store_bundle
from agents.errors import Refusal

pytestmark = pytest.mark.django_db


def zipped(files, method=zipfile.ZIP_DEFLATED):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", method) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return stream.getvalue()


def with_mode(name, mode):
    member = zipfile.ZipInfo(name)
    member.external_attr = mode << 16
    return member


def upload(*files):
    return store_bundle(archives.unpack((name, io.BytesIO(data)) for name, data in files))


def paths(bundle):
    return [file.path for file in bundle_files(bundle)]


def test_a_zip_is_unpacked_without_its_clutter():
    files = {"docs/": "", "docs/a.txt": "a", "__MACOSX/docs/._a.txt": "", "docs/.DS_Store": "", "docs/~$b.docx": ""}
    assert paths(upload(("Archive.zip", zipped(files)))) == ["docs/a.txt"]


def test_loose_files_go_in_a_folder_named_after_their_zip():
    bundle = upload(("2024.ZIP", zipped({"a.txt": "a", with_mode("run", 0o755): "b"})))
    assert paths(bundle) == ["2024/a.txt", "2024/run"]
    assert os.access(bundle_folder(bundle) / "2024/run", os.X_OK)


def test_uploads_with_one_name_both_survive():
    folder = bundle_folder(upload(("a.txt", b"first"), ("a.txt", b"second")))
    assert {path.name: path.read_text() for path in folder.iterdir()} == {"a.txt": "first", "a (2).txt": "second"}


def encrypted():
    data = bytearray(zipped({"a.txt": "a"}))
    data[data.index(b"PK\x01\x02") + 8] |= 1
    return bytes(data)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (zipped({"../a.txt": "a"}), "leads outside"),
        (zipped({with_mode("link", stat.S_IFLNK | 0o777): "elsewhere"}), "is a link"),
        (zipped({"zeros": "0" * 2_000_000}), "times its size"),
        (zipped({"a.txt": "a"}, zipfile.ZIP_BZIP2), "unusual method"),
        (zipped({"a.txt": "whole"}, zipfile.ZIP_STORED).replace(b"whole", b"wrong"), "a.txt is damaged"),
        (zipped({"a.txt": "a"})[:-10], "not a whole zip"),
        (zipped({}), "holds no files"),
        (encrypted(), "is encrypted"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_zip_is_refused_with_its_cause(data, cause, monkeypatch):
    monkeypatch.setattr(archives, "ANY_RATIO_BYTES", 1_000_000)
    with pytest.raises(Refusal, match=cause):
        upload(("in.zip", data))


@pytest.mark.parametrize(("system", "codec"), [(3, "utf-8"), (0, "cp437")], ids=["macOS", "Windows"])
def test_names_that_do_not_state_their_encoding_keep_their_accents(system, codec):
    name = "Müller.txt".encode(codec)
    member = zipfile.ZipInfo("x" * len(name))
    member.create_system = system
    data = zipped({member: "a"}).replace(member.filename.encode(), name)
    assert paths(upload(("a.zip", data))) == ["Müller.txt"]


def test_a_name_from_the_unicode_path_field_is_kept():
    archive = zipfile.ZipFile(io.BytesIO(zipped({"Lodz.txt": "a"})))
    archive.infolist()[0].filename = "Łódź.txt"  # as zipfile does from Python 3.12 on
    assert [path for path, _ in archives.checked_members(archive, 100)] == ["Łódź.txt"]
