"""Settings that cuDNN takes as loose arguments, gathered into a class."""

from functools import partial

from .. import api_model as api
from ..expressions import translate
from ..roles.values import bound_checks
from ..schema import GroupNote
from .functions import Binder


def bind_group(binder: Binder, name: str, note: GroupNote) -> api.SettingsGroup:
    term = partial(translate, scope=binder.scope(name, {}))
    settings, checks = [], list[str]()
    for field, each in note.settings.items():
        cpp_type = binder.catalog.value_type(each.c_type)
        settings.append(api.Setting(cpp_type, field, term(each.default).cpp, each.doc))
        checks += bound_checks(field, cpp_type, {"at_least": each.min}, term)
    return api.SettingsGroup(name, note.doc, tuple(settings), tuple(checks))
