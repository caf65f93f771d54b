import re

import pytest


def test_version_names_the_libraries_and_the_simd_kernel(kubewitness):
    lines = kubewitness.run("--version").stdout.splitlines()

    assert re.fullmatch(r"kubewitness \d+\.\d+\.\d+", lines[0])
    assert any(re.fullmatch(r"simdjson [\d.]+ \(\w+ kernel\)", line) for line in lines)
    assert {"SQLite", "librdkafka", "zstd", "Boost", "OpenSSL"} <= {line.split()[0] for line in lines}


@pytest.mark.parametrize("arguments", [["ingets"], ["--verbos"], ["ingest", "audit.log", "--clustr"]])
def test_a_misspelt_word_is_named_in_one_line(kubewitness, arguments):
    done = kubewitness.run(*arguments, exit_code=2)

    assert done.stdout == ""
    assert len(done.stderr.splitlines()) == 1
    assert arguments[-1] in done.stderr


def test_short_options_take_an_equals_sign_as_kubectls_do(incidents):
    assert (
        incidents.run("edits", "-n=shop", "-o=csv").stdout == incidents.run("edits", "-n", "shop", "-o", "csv").stdout
    )


def test_nothing_to_judge_is_not_taken_for_no_violations(kubewitness):
    assert "missing.log" in kubewitness.run("ingest", "missing.log", exit_code=2).stderr
    assert not kubewitness.db.exists()
    kubewitness.run("ingest", "-", stdin="no audit log\n", exit_code=2)
    assert "holds no events" in kubewitness.run("violations").stderr
