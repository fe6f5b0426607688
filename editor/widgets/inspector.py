"""The keys of the selected thing, as rows that follow the schema. Defaults are dim."""

from typing import Any

from imgui_bundle import ImVec2, imgui
from imgui_bundle import icons_fontawesome_6 as icons

from fxreel.editor import fields
from fxreel.editor.fields import Field, Group, Items, Kind, Named
from fxreel.editor.keys import Keys
from fxreel.editor.session import Session
from fxreel.editor.widgets import inputs, miniatures, style
from fxreel.editor.widgets.assets import ENDINGS, AssetPicker
from fxreel.editor.widgets.style import (
    ACCENT,
    DIM,
    TEXT,
    draw_text,
    em,
    icon_button,
    safe_label,
    tooltip,
)
from fxreel.effects.files.document import SECTIONS, KeyPath

LABELS = 0.36  # of the width


def _is_section(kind: Kind | None) -> bool:
    return isinstance(kind, Items | Named) or (isinstance(kind, Group) and not kind.form)


def _mentions(field: Field, word: str) -> bool:
    """Tell whether a key somewhere inside the field has this word in it."""
    for kind in filter(_is_section, field.kinds):
        if isinstance(kind, Group) and any(
            word in key or _mentions(each, word) for key, each in kind.fields.items()
        ):
            return True
        if isinstance(kind, Items) and _mentions(kind.item, word):
            return True
    return False


class Inspector:
    def __init__(self, session: Session, assets: AssetPicker) -> None:
        self._session, self._document, self._assets = session, session.document, assets
        self._search = ""
        self._shows_all: dict[KeyPath, bool] = {}
        self._as_text: set[KeyPath] = set()
        self._column = 0.0

    def draw(self) -> None:
        path = self._session.selection
        if self._document.data is None:
            draw_text(
                "The file cannot be read. Fix it in a text editor, and it comes back.", DIM, True
            )
            return
        style.label(path[-1] if path else "effect", ACCENT)
        imgui.same_line(max(imgui.get_cursor_pos_x(), imgui.get_window_width() * LABELS))
        imgui.set_next_item_width(-1)
        self._search = imgui.input_text_with_hint("##search", "find a key", self._search)[1]
        imgui.separator()
        imgui.begin_child(f"rows {path!a}")
        self._column = imgui.get_window_width() * LABELS
        field, value = self._document.look_up(path)
        if isinstance(kind := field.kind_of(value), Group) and len(field.kinds) == 1:
            self._members(path, kind, self._search.strip().lower())
        else:
            self._row(path, str(path[-1]), self._search.strip().lower())
        imgui.end_child()

    def _members(self, path: KeyPath, kind: Group, search: str) -> None:
        """Show what is set, and on request the rest. Unknown keys show too, to be removed."""
        value = self._document.look_up(path)[1] or {}
        known = [key for key in kind.fields if path or key not in SECTIONS]
        unknown = [
            key for key in value if key not in kind.fields and not (kind.tag and key == "type")
        ]
        unset = [key for key in known if key not in value and not self._uniforms((*path, key))]
        shows_all = self._shows_all.setdefault(path, len(unset) <= 3 or unset == known)
        for key in known + unknown:
            if not search:
                if shows_all or key not in unset:
                    self._row((*path, key), key, "")
            elif search in key or _mentions(kind.fields.get(key, fields.ANYTHING), search):
                self._row((*path, key), key, "" if search in key else search)
        if len(unset) > (3 if shows_all else 0) and not search:
            imgui.push_style_color(imgui.Col_.text, DIM)
            imgui.set_cursor_pos_x(imgui.get_cursor_pos_x() + em(1.15))
            words = "fewer" if shows_all else f"{len(unset)} more..."
            if imgui.selectable(f"{words}###more", False)[0]:
                self._shows_all[path] = not shows_all
            imgui.pop_style_color()
            tooltip("" if shows_all else ", ".join(unset))

    def _uniforms(self, path: KeyPath) -> dict[str, Any]:
        preview = self._session.preview
        return {} if preview is None else preview.uniforms.get(path, {})

    def _unset_uniform(self, path: KeyPath, default: Any) -> None:
        imgui.push_style_color(imgui.Col_.text, DIM)
        imgui.set_cursor_pos_x(imgui.get_cursor_pos_x() + em(1.15))
        if imgui.selectable(safe_label(path[-1]), False)[0]:
            self._session.set(path, default)
        imgui.pop_style_color()
        tooltip("It has the shader's own value. Click to give another.")

    def _row(self, path: KeyPath, name: str, search: str) -> None:
        field, value = self._document.look_up(path)
        is_given = self._document.given(path) is not None
        kind = None if path in self._as_text else field.kind_of(value)
        imgui.push_id(safe_label(path[-1]))
        is_open = self._heading(name, field, kind, is_given, search)

        imgui.same_line(self._column)
        buttons = 2 * (imgui.get_frame_height() + 1)
        imgui.push_item_width(max(imgui.get_content_region_avail().x - buttons - 2, 20))
        imgui.push_style_color(imgui.Col_.text, TEXT if is_given else DIM)
        imgui.begin_group()
        new = None
        with self._session.showing_errors():
            new = self._widget(path, field, kind, value)
        imgui.end_group()
        imgui.pop_style_color()
        imgui.pop_item_width()
        imgui.same_line(imgui.get_cursor_pos_x() + imgui.get_content_region_avail().x - buttons)
        other = self._form_switch(path, field, kind, value)
        imgui.same_line(0, 1)
        if is_given and self._can_remove(path, field):
            if icon_button(icons.ICON_FA_XMARK, "Remove"):
                self._session.set(path, None)
        else:
            imgui.new_line()
        if (new := other if new is None else new) is not None:
            self._as_text.discard(path)
            self._session.set(path, new)
        elif is_open and field.kind_of(self._document.look_up(path)[1]) is kind:
            imgui.indent()
            self._inside(path, kind, value, search)
            imgui.unindent()
        imgui.pop_id()

    def _heading(
        self, name: str, field: Field, kind: Kind | None, is_given: bool, search: str
    ) -> bool:
        """Write a row's name, and tell whether what is inside it shows."""
        imgui.align_text_to_frame_padding()
        is_open = isinstance(kind, Group)
        if _is_section(kind):
            flags = imgui.TreeNodeFlags_
            imgui.set_next_item_open(
                is_given or bool(search), imgui.Cond_.always if search else imgui.Cond_.once
            )
            imgui.push_style_color(imgui.Col_.text, TEXT if is_given else DIM)
            imgui.push_style_var_x(imgui.StyleVar_.frame_padding, 1)
            node_flags = flags.no_tree_push_on_open | flags.span_label_width
            is_open = imgui.tree_node_ex(f"{safe_label(name)}###{is_given}", node_flags)
            imgui.pop_style_var()
            imgui.pop_style_color()
        else:
            imgui.set_cursor_pos_x(imgui.get_cursor_pos_x() + em(1.15))
            draw_text(name, TEXT if is_given else DIM)
        about = kind.description if isinstance(kind, Group) else ""
        tooltip("\n\n".join(filter(None, [field.description, about])))
        return is_open

    def _can_remove(self, path: KeyPath, field: Field) -> bool:
        around, siblings = self._document.look_up(path[:-1])
        if isinstance(kind := around.kind_of(siblings), Items):
            return len(siblings) > kind.least
        return not field.is_required and path != self._session.selection

    def _widget(self, path: KeyPath, field: Field, kind: Kind | None, value: Any) -> Any:
        match kind:
            case None if value is None and path not in self._as_text:
                imgui.push_style_color(imgui.Col_.button, style.grey(0.145))
                is_wanted = imgui.button("add", ImVec2(imgui.calc_item_width(), 0))
                imgui.pop_style_color()
                curve = (
                    fields.curve_in(field) if self._document.keys_run_over(path) != "time" else None
                )
                return self._started(path, field, curve or field.kinds[0]) if is_wanted else None
            case None:
                return inputs.yaml(value)
            case fields.Curve():
                if miniatures.button(Keys(kind, value), path == self._session.curve):
                    self._session.curve = path
            case fields.Text() if kind.holds in ENDINGS:
                return self._assets.pick(kind, value, self._document)
            case fields.Text() if kind.holds:
                return inputs.word(tuple(self._document.given((kind.holds,)) or ()), value)
            case Group() if kind.tag:
                return self._type_switch(path, field, kind)
            case Group() if (ends := self._range_of_numbers(kind, value)) is not None:
                if new := inputs.numbers(ends, [value["min"], value["max"]], field.description):
                    pushing = new[0] if new[0] != value["min"] else new[1]
                    return {"min": min(new[0], pushing), "max": max(new[1], pushing)}
            case Group():
                imgui.align_text_to_frame_padding()
                draw_text(kind.label if kind.form else "", DIM)
            case Items():
                return self._append_button(kind, value)
            case Named():
                if name := inputs.text("##new", "", "a new name"):
                    return {name: kind.item.start()} | value
            case _:
                return inputs.constant(kind, value, field.description)
        return None

    @staticmethod
    def _range_of_numbers(kind: Group, value: Any) -> fields.Number | None:
        if kind.form != "min" or value.keys() != {"min", "max"}:
            return None
        low, high = (kind.fields[end].kind_of(value[end]) for end in ("min", "max"))
        return low if isinstance(low, fields.Number) and high else None

    def _inside(self, path: KeyPath, kind: Kind | None, value: Any, search: str) -> None:
        if isinstance(kind, Group):
            if self._range_of_numbers(kind, value) is None:
                self._members(path, kind, search)
        elif isinstance(kind, Named):
            for name in value:
                self._row((*path, name), name, "")
            for name, default in self._uniforms(path).items():
                if name not in value:
                    self._unset_uniform((*path, name), default)
        else:
            for index in range(len(value)):
                self._row((*path, index), str(index), search)

    def _started(self, path: KeyPath, field: Field, kind: Kind) -> Any:
        """Return the value in another form, and open the curve that it may hold."""
        value = field.start(self._document.look_up(path)[1], kind)
        if isinstance(kind, fields.Curve) or (isinstance(kind, Group) and kind.form == "over_life"):
            self._session.curve = path if isinstance(kind, fields.Curve) else (*path, "over_life")
        return value

    def _type_switch(self, path: KeyPath, field: Field, kind: Group) -> Any:
        types = [each for each in field.kinds if isinstance(each, Group)]
        names, hints = [each.label for each in types], [each.description for each in types]
        index = style.choice("##type", kind.label, names, hints)
        return (
            None
            if index is None or types[index] is kind
            else self._started(path, field, types[index])
        )

    def _append_button(self, kind: Items, value: list[Any]) -> Any:
        if len(value) >= kind.most:
            draw_text("")
            return None
        types = [each for each in kind.item.kinds if isinstance(each, Group) and each.tag]
        if types:
            imgui.push_style_color(imgui.Col_.text, DIM)
            index = style.choice(
                "##add", "add", [t.label for t in types], [t.description for t in types]
            )
            imgui.pop_style_color()
            return None if index is None else [*value, kind.item.start(None, types[index])]
        if imgui.button("add", ImVec2(imgui.calc_item_width(), 0)):
            return [*value, value[-1] if value else kind.item.start()]
        return None

    def _form_switch(self, path: KeyPath, field: Field, kind: Kind | None, value: Any) -> Any:
        """Offer the other ways to write the value: constant, random range, curve and so on."""
        icon = icons.ICON_FA_ELLIPSIS
        if isinstance(kind, fields.Curve):
            icon = icons.ICON_FA_CHART_LINE
        elif isinstance(kind, Group) and kind.form:
            icon = (
                icons.ICON_FA_DICE
                if kind.form in ("min", "choose", "between")
                else icons.ICON_FA_CHART_LINE
            )
        elif len(field.kinds) > 1 and not _is_section(kind):
            icon = icons.ICON_FA_CARET_DOWN
        below = imgui.get_mouse_pos().y - imgui.get_cursor_screen_pos().y
        is_near = 0 <= below < imgui.get_frame_height() and imgui.is_window_hovered()
        is_shown = is_near or icon != icons.ICON_FA_ELLIPSIS
        if icon_button(icon if is_shown else "", "Write it another way"):
            imgui.open_popup("forms")
        new = None
        if imgui.begin_popup("forms"):
            for number, each in enumerate(field.kinds):
                if imgui.menu_item_simple(f"{each.label}##{number}", "", each is kind):
                    new = value if each.fits(value) else self._started(path, field, each)
                tooltip(each.description if isinstance(each, Group) else "")
            if imgui.menu_item_simple("as text", "", path in self._as_text):
                self._as_text.add(path)
            if isinstance(index := path[-1], int) and index and imgui.menu_item_simple("move up"):
                items = list(self._document.look_up(path[:-1])[1])
                items[index - 1 : index + 1] = items[index], items[index - 1]
                self._session.set(path[:-1], items)
            imgui.end_popup()
        return new
