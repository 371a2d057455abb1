"""Prints as JSON the names that other programs rely on, for the tree on PYTHONPATH.

    PYTHONPATH=TREE python -P tests/upgrade/interfaces.py

It opens no installation, and prints no module's path, so moving code leaves its output the same.
"""

import ast
import json
import os
import re
import tempfile
from collections import defaultdict
from functools import cache
from importlib import import_module
from pathlib import Path
from unittest import mock

import click
import django
from django.apps import apps
from django.conf import settings
from django.urls import URLResolver, get_resolver

import collector

TREE = Path(collector.__file__).parent.parent
PACKAGES = ("accounts", "collector", "qc", "stimuli")
VARIABLE = re.compile(r"(AWS|BATAO|DATABASE|DJANGO|HF|ORT|PROMETHEUS|REDIS)(_[A-Z0-9]+)+")
# These add their sign-in addresses.
PROVIDERS = {
    f"BATAO_{provider}_CLIENT_{part}": "unused"
    for provider in ("GOOGLE", "FACEBOOK")
    for part in ("ID", "SECRET")
}


def start_django(folder):
    """Returns the variables that were looked up meanwhile, some of whose names are put together."""
    for name in ("DATABASE_URL", "REDIS_URL"):
        os.environ.pop(name, None)
    os.environ.update(PROVIDERS, BATAO_DATA_DIR=folder, DJANGO_SETTINGS_MODULE="collector.settings")
    kind = type(os.environ)
    with mock.patch.object(kind, "__getitem__", autospec=True, side_effect=kind.__getitem__) as get:
        django.setup()
    return {call.args[1] for call in get.call_args_list}


@cache
def source_nodes():
    """Every syntax node of the product, with its module's name."""
    return [
        (".".join(path.relative_to(TREE).with_suffix("").parts).removesuffix(".__init__"), node)
        for package in PACKAGES
        for path in (TREE / package).rglob("*.py")
        for node in ast.walk(ast.parse(path.read_bytes()))
    ]


def calls(name):
    """Each call of a function or method whose name matches, with its module and keywords."""
    for module, node in source_nodes():
        if isinstance(node, ast.Call):
            called = getattr(node.func, "attr", getattr(node.func, "id", ""))
            if re.fullmatch(name, called):
                yield module, node.args, {each.arg: each.value for each in node.keywords}


def values(module, node):
    """What an expression made of a module's constants can be."""
    if isinstance(node, ast.IfExp):
        return values(module, node.body) | values(module, node.orelse)
    return {str(eval(ast.unparse(node), vars(import_module(module))))}


def openapi():
    from drf_spectacular.generators import SchemaGenerator

    return SchemaGenerator().get_schema(public=True)


def urls(patterns, prefix="", namespaces=""):
    for each in patterns:
        route = prefix + str(each.pattern)
        if isinstance(each, URLResolver):
            inner = f"{namespaces}{each.namespace}:" if each.namespace else namespaces
            yield from urls(each.url_patterns, route, inner)
        else:
            yield f"/{route} {namespaces}{each.name}" if each.name else f"/{route}"


def commands(command, path="batao"):
    context = click.Context(command)
    parameters = [each.to_info_dict() for each in command.get_params(context)]
    arguments = [each for each in parameters if each["param_type_name"] == "argument"]
    shown = ("type", "required", "nargs", "multiple", "default", "envvar", "is_flag", "help")
    named = {f"argument {place}": each for place, each in enumerate(arguments, 1)} | {
        option: each
        for each in parameters
        if each not in arguments
        for option in each["opts"] + each["secondary_opts"]
    }
    described = {name: {key: each.get(key) for key in shown} for name, each in named.items()}
    usage = " ".join(command.collect_usage_pieces(context))
    yield path, {"help": command.help, "usage": usage, "parameters": described}
    if isinstance(command, click.Group):
        for name in command.list_commands(context):
            yield from commands(command.get_command(context, name), f"{path} {name}")


def environment(looked_up):
    texts = {node.value for _, node in source_nodes() if isinstance(node, ast.Constant)}
    names = {text for text in texts if isinstance(text, str) and VARIABLE.fullmatch(text)}
    deployed = [path.read_text("utf-8") for path in (TREE / "deploy").rglob("*") if path.is_file()]
    ours = re.findall(r"\bBATAO_[A-Z0-9_]+", " ".join([*looked_up, *deployed]))
    return sorted({*names, *ours})


def jobs():
    """Each kind, with the lanes that the source puts it in."""
    if hasattr(settings, "JOB_HANDLERS"):  # Format 1, where every call names its lane.
        own = dict.fromkeys(settings.JOB_HANDLERS, "fast")
        lanes = defaultdict(set, {kind: {"slow"} for kind in settings.JOB_DAILY})
    else:
        from collector.jobs.registry import HANDLERS

        own = {kind: handler.lane for kind, handler in HANDLERS.items()}
        lanes = {kind: {lane} for kind, lane in own.items()}
    for module, arguments, keywords in calls(r"enqueue(_all|_next)?"):
        [kind] = values(module, arguments[0])
        lanes[kind] |= values(module, keywords["lane"]) if "lane" in keywords else {own[kind]}
    return {kind: sorted(lanes[kind]) for kind in own}


def celery_tasks():
    """From the source, since a worker registers its task only as it starts."""
    found = [values(module, given["name"]) for module, _, given in calls("(shared_)?task")]
    return sorted(set().union(*found))


def databases():
    """An app that has no table and no migration leaves no trace in a database, so is left out."""
    from django.db.migrations.loader import MigrationLoader

    found = defaultdict(lambda: {"tables": [], "migrations": []})
    for model in sorted(apps.get_models(include_auto_created=True), key=lambda m: m._meta.db_table):
        found[model._meta.app_label]["tables"].append(model._meta.db_table)
    for label, name in sorted(MigrationLoader(None).disk_migrations):
        found[label]["migrations"].append(name)
    return found


def interfaces(folder):
    looked_up = start_django(folder)
    from collector.cli.main import main

    return {
        "openapi": openapi(),
        "urls": sorted(urls(get_resolver().url_patterns)),
        "commands": dict(commands(main)),
        "environment": environment(looked_up),
        "jobs": jobs(),
        "celery_tasks": celery_tasks(),
        "apps": databases(),
    }


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as empty:
        print(json.dumps(interfaces(empty), indent=1, sort_keys=True, default=str))
