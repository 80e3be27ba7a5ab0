"""Making a compute shader of one function, with all that it uses and nothing else.

A kernel is a plain function. `fn name(i: u32, ...)` runs once for each item, and a `vec4f` that it
returns is summed into `status.partials`. `fn name(group: u32, lane: u32, ...)` runs in each lane
of each workgroup. The other parameters come from the host, and buffers are bound by name.
"""

import re
from typing import NamedTuple

from .layouts import Dtype, buffer_type, struct_of
from .library import declarations, members

# What every dispatch is told: its range of items, their page, its first partial sum, and whether
# its workgroups go backwards.
_HEADER = "header", "array<u32, 5>"
_ENTRY = """
struct Call {{ first: u32, count: u32, page: u32, partial: u32, is_reversed: u32, {members} }}
@group(0) @binding(0) var<uniform> call: Call;

@compute @workgroup_size(GROUP)
fn main(
    @builtin(workgroup_id) id: vec3u,
    @builtin(num_workgroups) groups: vec3u,
    @builtin(local_invocation_index) lane: u32,
) {{
    let group = select(id.x, groups.x - 1 - id.x, call.is_reversed != 0);
    let item = group * GROUP + lane;
    {body}
}}
"""
_BY_GROUP = "{name}(call.first + group, lane{arguments});"
_BY_ITEM = "if item < call.count {{ {name}(call.first + item{arguments}); }}"
_SUMMED = """var value = vec4f();
    if item < call.count {{ value = {name}(call.first + item{arguments}); }}
    value = group_sum(lane, value);
    if lane == 0 {{ status.partials[call.partial + call.first / GROUP + group] = value; }}"""
_PATH = r"(?:\.\w+|\[(?:[^][]|\[(?:[^][]|\[[^][]*\])*\])*\])+"  # into a buffer


class Shader(NamedTuple):
    code: str
    buffers: dict[str, bool]  # whether each is written, in the order of their bindings from 1
    call: Dtype  # the uniform: the header, and then the function's parameters
    is_by_group: bool


def link(name: str) -> Shader:
    signature = declarations()[name].partition("{")[0]
    given = members(signature)
    is_by_group = "lane" in dict(given)
    given = [(f"given_{each}", kind) for each, kind in given[1 + is_by_group :]]
    form = _BY_GROUP if is_by_group else _SUMMED if "->" in signature else _BY_ITEM
    body = form.format(name=name, arguments="".join(f", call.{each}" for each, _ in given))
    aligned = ", ".join(f"@align(16) {each}: {kind}" for each, kind in given)  # as uniforms need
    entry = _ENTRY.format(members=aligned, body=body)
    used = used_by(entry)
    stored = [each for each, text in used.items() if text.startswith("var<storage>")]
    code = "\n".join([*(text for each, text in used.items() if each not in stored), entry])
    buffers = {each: _is_written(each, code) for each in stored}
    for binding, (each, is_written) in enumerate(buffers.items(), 1):
        space = f"storage, {'read_write' if is_written else 'read'}"
        code += f"@group(0) @binding({binding}) var<{space}> {each}: {buffer_type(each)};\n"
    return Shader(code, buffers, struct_of([_HEADER, *given], 16)[0], is_by_group)


def used_by(text: str) -> dict[str, str]:
    """Find the declarations that some code needs. Its own variables hide those of their names."""
    known = declarations()
    used = {}
    pending = [text]
    while pending:
        text = pending.pop()
        local = {*re.findall(r"(?:let|var) (\w+)", text), *re.findall(r"(\w+):", text)}
        for word in re.findall(r"(?<![.\w])\w+", text):
            if word in known and word not in used and word not in local:
                used[word] = known[word]
                pending.append(known[word])
    return used


def _is_written(buffer: str, code: str) -> bool:
    """Tell whether a buffer must be bound as writable: it is assigned to, or holds atomics."""
    types = [buffer_type(buffer), *used_by(buffer_type(buffer)).values()]
    assigned = re.search(rf"(?<![.\w]){buffer}{_PATH}(?: [-+*/]?= |\+\+)", code)
    return bool(assigned) or any("atomic<" in each for each in types)
