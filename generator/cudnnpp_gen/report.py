"""What the command says about a run."""

from collections.abc import Iterable

from .api_model import Api, UncheckedFunction


def summary(api: Api) -> str:
    operations = sum(bool(each.checked) for topic in api.topics for each in topic.functions)
    classes = sum(len(topic.descriptors) + len(topic.groups) for topic in api.topics)
    return (
        f"cuDNN {api.version}: bound {len(api.index) - len(api.unchecked)} of {len(api.index)} "
        f"functions ({operations} with checked buffers), {classes} classes, {len(api.enums)} enums "
        f"and {len(api.constants)} constants"
    )


def missing_annotations(unchecked: Iterable[UncheckedFunction]) -> str:
    return "\n".join(f"  {each.c_name}: {each.missing}" for each in unchecked)
