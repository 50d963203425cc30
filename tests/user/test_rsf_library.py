"""Our RSF library: headers as people write them, and exchange with Madagascar."""

import struct
from pathlib import Path

import pytest
from datasets import read, refusal, shell

SHOT = "sffdtd2d nt=60 nb=5"
MODEL = "sfvellayers n1=4 n2=3"
VALUES = [1.5, 2, 2.5, 3] * 3
HEADER = 'n1=4 d1=0.005\nn2=3 d2=0.005\ndata_format="native_float"\nin="vel data"\n'


def write_model(header=HEADER, data=None):
    Path("vel.rsf").write_bytes(header.encode())
    Path("vel data").write_bytes(struct.pack("=12f", *VALUES) if data is None else data)


@pytest.fixture
def expected(programs):
    shell(programs, f"{MODEL} | {SHOT} > expected.rsf")
    values = read("expected.rsf")[1]
    assert max(values) > 0.1
    return values


@pytest.mark.parametrize(
    ("header", "data"),
    [
        (HEADER, None),
        ("\ufeff" + HEADER.replace("\n", "\r\n"), None),
        (HEADER.replace("\n", "\t").strip(), None),
        ('n1=99 a 5" tape\n' + HEADER + 'title="was n2=7 once"', None),
        (HEADER + 'n1="4" n2=3.0 n3=1', None),
        (HEADER + "data_format=xdr_float", struct.pack(">12f", *VALUES)),
        (HEADER + "data_format=ascii_float", b"1.5 2 2.5 3e0\r\n" * 3),
        (HEADER.replace('data_format="native_float"', "esize=0"), b"1.5\t2\n2.5 3\n" * 3),
    ],
)
def test_forms_of_one_model_read_the_same(programs, expected, header, data):
    write_model(header, data)
    shell(programs, f"{SHOT} < vel.rsf > dd.rsf")
    assert read("dd.rsf")[1] == expected


@pytest.mark.parametrize(
    ("header", "data", "cause"),
    [
        ("", None, "standard input is empty"),
        ("n\0001\000", None, "not an RSF header"),
        ("n1=4", None, "no in="),
        (HEADER + "in=gone", None, "cannot open gone, the data of standard input"),
        (HEADER.replace("data_format", "format"), None, "no data_format="),
        (HEADER.replace("n2=3", "n2 = 3"), None, "needs n2="),
        (HEADER + "n1=-4", None, "needs n1="),
        (HEADER + "d1=0,005", None, "d1=0,005 is not a number"),
        (HEADER + "n3=2", None, "must be 2-D"),
        (HEADER + "data_format=native_int", None, "must hold floats"),
        (HEADER + "data_format=ibm_float", None, "must hold floats"),
        (HEADER + "data_format=ascii_float", b"1,5 " * 12, "hold 1,5"),
        (HEADER, bytes(44), "11 of 12 values"),
        (HEADER, bytes(48), "must be positive"),
        (HEADER, b"\xff" * 48, "sample 0 of the velocity is"),
    ],
)
def test_bad_datasets_are_refused(programs, header, data, cause):
    write_model(header, data)
    assert cause in refusal(programs, f"{SHOT} < vel.rsf > dd.rsf")


@pytest.mark.parametrize(
    ("line", "header", "binary"),
    [
        (f"{MODEL} > v.rsf", "v.rsf", "./v.rsf@"),
        (f"DATAPATH='my data/' {MODEL} > v.rsf", "v.rsf", "my data/v.rsf@"),
        (f"DATAPATH=a {MODEL} datapath=b > v.rsf", "v.rsf", "bv.rsf@"),
        (f"echo datapath=c > .datapath; DATAPATH=a {MODEL} > v.rsf", "v.rsf", "cv.rsf@"),
        (f"{MODEL} --out=v.bin > 'my data/v.rsf'", "my data/v.rsf", "v.bin"),
        (f"{MODEL} --out=stdout > v.rsf", "v.rsf", "stdin"),
        (f"{MODEL} > 'my data/v.rsf'", "my data/v.rsf", "stdin"),
        (f"{MODEL} | cat > v.rsf", "v.rsf", "stdin"),
    ],
)
def test_where_the_data_go(programs, line, header, binary):
    Path("my data").mkdir()
    shell(programs, line)
    words, values = read(header)
    assert (words["in"], list(values)) == (binary, VALUES)


def test_header_changes_with_the_data(programs):
    shell(programs, f"{MODEL} > v.rsf && cp v.rsf first && {MODEL} v0=2 > v.rsf")
    assert Path("v.rsf").read_text() != Path("first").read_text()


def test_discarded_output_leaves_no_binary(programs, scratch):
    shell(programs, f"{MODEL} | {SHOT} > /dev/null")
    assert list(scratch.iterdir()) == []


def test_failed_writes_are_reported(programs):
    assert "see DATAPATH" in refusal(programs, f"DATAPATH=absent/ {MODEL} > v.rsf")
    assert "No space left" in refusal(programs, f"{MODEL} > /dev/full")


@pytest.mark.parametrize("form", ["native", "xdr", "ascii"])
def test_exchange_with_madagascar(programs, madagascar, expected, form):
    sf = madagascar / "bin" / "sf"
    shell(programs, f"{MODEL} | {sf}dd form={form} | {SHOT} | {sf}window n3=1 > piped.rsf")
    shell(programs, f"{MODEL} > a.rsf && {sf}dd form={form} < a.rsf > b.rsf")
    shell(programs, f"{SHOT} < b.rsf > c.rsf && {sf}window n3=1 < c.rsf > filed.rsf")
    assert read("piped.rsf")[1] == read("filed.rsf")[1] == expected


def test_same_sources_build_on_madagascar(programs, programs_on_madagascar):
    line = f"sfrickerwav freq=18 > w.rsf && {MODEL} | {SHOT} wav=w.rsf"
    shell(programs, f"{line} > ours.rsf")
    shell(programs_on_madagascar, f"{line} > theirs.rsf")
    (our_header, ours), (their_header, theirs) = read("ours.rsf"), read("theirs.rsf")
    assert max(ours) > 0.01
    assert ours == theirs
    assert {**our_header, "in": ""} == {**their_header, "in": ""}
