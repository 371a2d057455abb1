import pytest

from stimuli.importing import InputError, import_stimuli
from tests.stimuli.factories import folder_of, workbook

ONE, TWO = "Call, text, or write a letter?", "बारिश में क्या होता है?"
LISTS = {
    "plain.txt": f"# Round one\n1. {ONE}\n\n2) {TWO}\n",
    "headed.txt": f"Questions\n{ONE}\n{TWO}",
    "export.txt": f"topic\tquestion\nx\t{ONE}\ny\t{TWO}",
    "unquoted.csv": f"question\n{ONE}\n{TWO}\n",
    "semicolons.csv": f"Questions\n\nNo;Question;Topic\n1;{ONE};x\n2;{TWO};\n",
    "book.xlsx": workbook([["Prompt"], [ONE], [TWO]]),
}


@pytest.mark.parametrize("name", LISTS)
def test_each_kind_of_list_gives_the_same_questions(name, source, pool):
    report = import_stimuli(folder_of(source, {name: LISTS[name]}) / name, pool)
    assert report.problems == []
    questions = pool.stimuli.order_by("pk")
    assert [(it.kind, it.text, it.url) for it in questions] == [
        ("question", text, None) for text in (ONE, TWO)
    ]


def test_only_new_questions_are_added_and_bad_lines_are_named(source, pool):
    folder_of(source, {"a.txt": "Why?", "b.txt": f"WHY?\n{'long ' * 200}\nHow?\n---"})
    import_stimuli(source / "a.txt", pool)
    report = import_stimuli(source / "b.txt", pool)
    assert (report.added, report.already_there) == (1, 1)
    assert [problem.where for problem in report.problems] == ["b.txt line 2", "b.txt line 4"]


def test_a_sample_of_questions_covers_their_categories(source, pool):
    folder_of(source, {"a.csv": "category,question\na,One?\na,Two?\na,Three?\nb,Four?"})
    assert [import_stimuli(source / "a.csv", pool, sample=2).added for _ in range(2)] == [2, 0]
    assert {question.category for question in pool.stimuli.all()} == {"a", "b"}


def test_captions_never_become_questions(source, pool):
    folder_of(source, {"captions.txt": "image,caption\n1.jpg,A dog"})
    with pytest.raises(InputError, match="looks like captions"):
        import_stimuli(source / "captions.txt", pool)
