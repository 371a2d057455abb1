"""axe-core, fetched from npm and run inside a page."""

import subprocess

from tests.support.needs import lacking, program

VERSION = "4.14.1"
TAGS = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa", "best-practice"]

# Named one by one, since a run by tag leaves out the rules that axe calls experimental.
RUN = """async (tags) => {
    const runOnly = axe.getRules(tags).map((rule) => rule.ruleId);
    const { violations } = await axe.run({ runOnly, resultTypes: ["violations"] });
    return violations.flatMap(({ id, nodes }) => nodes.map(({ target }) => `${id} at ${target}`));
}"""


def fetch(folder):
    options = [
        "--no-save",
        "--no-package-lock",
        "--no-audit",
        "--ignore-scripts",
        "--prefer-offline",
    ]
    command = [program("npm"), "install", "--prefix", folder, *options, f"axe-core@{VERSION}"]
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        lacking(f"npm could not fetch axe-core: {done.stderr}")
    return (folder / "node_modules/axe-core/axe.min.js").read_text()


def violations(page, source):
    # Evaluated, because the pages' Content-Security-Policy refuses an added script.
    if not page.evaluate("'axe' in window"):
        page.evaluate(source)
    return page.evaluate(RUN, TAGS)
