"""The API model to the text of each file. This is the only module that knows Jinja2."""

from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from . import text
from .api_model import Api
from .errors import GeneratorError
from .output import MARK

_TEMPLATES = Path(__file__).with_name("templates")
# Templates under once/ are rendered once, to the same path in the output.
_ONCE = "once/"
# The same, for a release that has the backend API.
_GRAPH = "graph/once/"
_PER_TOPIC = {
    "topic/header.hpp.j2": "cudnnpp/{}.hpp",
    "topic/source.cpp.j2": "cudnnpp/{}.cpp",
    "topic/reference.md.j2": "reference/{}.md",
}


def render(api: Api) -> dict[str, str]:
    """Maps each output path to its text."""
    environment = Environment(
        loader=FileSystemLoader(_TEMPLATES),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        auto_reload=False,
    )
    environment.filters.update(
        code=text.code, comment=text.comment, markdown=text.markdown, literal=text.string_literal
    )
    environment.globals["api"] = api
    files = {
        name.removeprefix(folder).removesuffix(".j2"): environment.get_template(name).render()
        for folder in ((_ONCE, _GRAPH) if api.graph else (_ONCE,))
        for name in environment.list_templates()
        if name.startswith(folder)
    }
    for name, path in _PER_TOPIC.items():
        template = environment.get_template(name)
        for topic in api.topics:
            if path.format(topic.name) in files:
                taken = path.format(topic.name)
                raise GeneratorError(f"the topic {topic.name} needs another name: {taken} is taken")
            files[path.format(topic.name)] = template.render(topic=topic)
    banner = f"{MARK} from cuDNN {api.version.major}.{api.version.minor}. Do not edit."
    files = {
        path: f"<!-- {banner} -->\n{body}" if path.endswith(".md") else f"// {banner}\n{body}"
        for path, body in sorted(files.items())
    }
    return files | {"manifest.txt": "".join(f"{line}\n" for line in (f"# {banner}", *files))}
