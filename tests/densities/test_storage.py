import json
import pickle
import zipfile
from pathlib import Path

import numpy as np
import pytest

import parzen as pz

VERSION_1 = Path(__file__).with_name("version_1.parzen")


def as_in_version_1():
    days = np.array(["2024-01-01", "2024-01-02", "NaT", "2024-01-09"], "datetime64[s]")
    data = {"day": days, "größe": [0.5, 2.0, 1.0, 0.0], ("angle", 1): [10, 350, 0, 90]}
    domain = {"bounds": {"größe": (0, None)}, "period": [None, None, 360]}
    return pz.kde(
        data, bandwidth=[86400, 0.5, 20], counts=[2, 1, 4, 3], adaptive=[1, 2, 1, 0.5], **domain
    )


def test_a_file_of_version_1_opens():
    saved, fresh = pz.load(VERSION_1), as_in_version_1()
    assert (repr(saved), saved.names, saved.rows.tolist()) == (repr(fresh), fresh.names, [0, 1, 3])
    points = fresh.sample(20, rng=0)
    np.testing.assert_array_equal(saved.logpdf(points), fresh.logpdf(points))
    np.testing.assert_array_equal(saved.leave_one_out(), fresh.leave_one_out())


@pytest.mark.parametrize(
    "options",
    [{"metric": "haversine"}, {"kernel": "hypercube"}, {"metric": "manhattan", "rtol": 0}],
)
def test_metrics_and_rules_survive(tmp_path, options):
    data = np.random.default_rng(0).uniform(size=(30, 2))
    density = pz.kde(data, bandwidth="scott", **options)
    density.save(str(tmp_path / "saved"))
    copy = pz.load(str(tmp_path / "saved"))
    assert (repr(copy), copy.rtol) == (repr(density), density.rtol)
    np.testing.assert_array_equal(copy.logpdf(data), density.logpdf(data))


def test_a_file_cut_short_or_changed_anywhere_is_refused_or_unharmed(tmp_path):
    whole, path = VERSION_1.read_bytes(), tmp_path / "damaged"
    expected = pz.load(VERSION_1).leave_one_out()
    for at in range(0, len(whole), 5):
        path.write_bytes(whole[:at])
        with pytest.raises(ValueError, match=r"damaged' is not a whole file"):
            pz.load(path)
        path.write_bytes(whole[:at] + bytes([whole[at] ^ 0xFF]) + whole[at + 1 :])
        try:
            density = pz.load(path)
        except ValueError:
            continue
        np.testing.assert_array_equal(density.leave_one_out(), expected)


def test_foreign_files_are_refused(tmp_path):
    np.savez(tmp_path / "arrays.npz", x=[1])
    (tmp_path / "pickled").write_bytes(pickle.dumps(as_in_version_1()))
    for name in ("arrays.npz", "pickled"):
        with pytest.raises(ValueError, match=r"not a whole file from Density\.save"):
            pz.load(tmp_path / name)
    with pytest.raises(FileNotFoundError):
        pz.load(tmp_path / "absent")


@pytest.mark.parametrize(
    ("change", "compression", "message"),
    [
        (lambda header: header.update(version=2), zipfile.ZIP_STORED, "version 2.*upgrade"),
        (lambda header: header["arrays"].update(points=[9, 1]), zipfile.ZIP_STORED, "not a whole"),
        (lambda header: header["arrays"].update(domain=[9]), zipfile.ZIP_STORED, "not a whole"),
        (lambda header: header["columns"].pop(), zipfile.ZIP_STORED, "not a whole"),
        (lambda header: None, zipfile.ZIP_DEFLATED, "compressed"),
    ],
)
def test_contents_are_checked(tmp_path, change, compression, message):
    with zipfile.ZipFile(VERSION_1) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    header = json.loads(members["parzen.json"])
    change(header)
    with zipfile.ZipFile(tmp_path / "changed", "w", compression) as archive:
        for name, content in (members | {"parzen.json": json.dumps(header)}).items():
            archive.writestr(name, content)
    with pytest.raises(ValueError, match=message):
        pz.load(tmp_path / "changed")


def test_a_failed_save_keeps_the_old_file(tmp_path, monkeypatch):
    def full_disk(descriptor):
        raise OSError(28, "No space left on device")

    path = tmp_path / "model"
    path.write_text("old")
    monkeypatch.setattr("os.fsync", full_disk)
    with pytest.raises(OSError, match=r"No space.*model'"):
        as_in_version_1().save(path)
    assert (path.read_text(), list(tmp_path.iterdir())) == ("old", [path])
