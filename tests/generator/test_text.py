import random
import re
import subprocess

import pytest

from cudnnpp_gen import text

HOSTILE = [*'"\\\n\r\t\0|`*_<>[]#&%/ a1é漢', "*/", "??/", "\\n", "\u2028"]


def hostile_texts(count):
    generator = random.Random(2)
    return ["".join(generator.choices(HOSTILE, k=generator.randint(0, 150))) for _ in range(count)]


def test_a_compiler_reads_literals_back_and_sees_no_code_in_comments(tmp_path):
    samples = hostile_texts(200)
    lines = ["#include <cstdio>", "int main() {"]
    for sample in samples:
        literal = text.string_literal(sample)
        lines += [text.comment(sample), f"std::fwrite({literal}, 1, sizeof {literal} - 1, stdout);"]
    (tmp_path / "main.cpp").write_text("\n".join([*lines, "}"]))
    subprocess.run(["c++", "-std=c++20", "-w", "main.cpp"], cwd=tmp_path, check=True)
    printed = subprocess.run([tmp_path / "a.out"], capture_output=True, check=True).stdout
    assert printed == "".join(samples).encode()


def test_a_comment_wraps_and_indents_a_list_item():
    lines = text.comment("- " + "word " * 30, indent=2).splitlines()
    assert lines == ["  /// -" + " word" * 18, "  ///  " + " word" * 12]


def test_markdown_escapes_prose_and_keeps_code():
    assert text.markdown("a_b <i> `x_y|z`\n*c*") == r"a\_b \<i\> `x_y\|z` \*c\*"


def test_markdown_never_leaves_its_table_cell():
    for sample in hostile_texts(200):
        cell = text.markdown(sample)
        assert len(cell.splitlines()) <= 1
        assert not re.search(r"(?<!\\)\|", cell)


def test_a_short_statement_stays_on_its_line():
    assert text.code("f(a, b);", indent=2) == "  f(a, b);"


@pytest.mark.parametrize("item", ["std::pair<int, int> p", 'g("a, (b")', "{1, 2}", "a->b >= c"])
def test_a_statement_breaks_only_between_its_own_arguments(item):
    lines = text.code(f"f({', '.join([item] * 20)});", stacked=True).splitlines()
    assert lines == ["f(", *[f"    {item},"] * 19, f"    {item});"]


def test_layout_changes_only_white_space_and_fits_the_width():
    generator = random.Random(3)

    def call(depth):
        name = "n" * generator.randint(1, 20)
        if depth == 0 or generator.random() < 0.3:
            return name
        return f"{name}({', '.join(call(depth - 1) for _ in range(generator.randint(1, 5)))})"

    for _ in range(300):
        statement = f"{call(3)};"
        laid_out = text.code(statement, indent=generator.choice([0, 2, 4]))
        assert "".join(laid_out.split()) == "".join(statement.split())
        assert max(map(len, laid_out.splitlines())) <= text.WIDTH
