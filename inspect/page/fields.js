import {post, reporting} from './api.js';
import {keyed, make, refList, setText} from './dom.js';

// Each editor returns [node, show]. It calls commit(text), which resolves to
// whether the game took the text, and calls commit() to give an edit up.

function textEditor(commit) {
  const input = make('input.code', {spellcheck: false, autocomplete: 'off'});
  let live = '', edited = false, sent = null;
  async function send() {
    if (!edited || sent === input.value) return;
    const text = sent = input.value;
    if (await commit(text) && input.value === text) {
      edited = false;
      input.blur();
    }
  }
  input.oninput = () => {
    edited = true;
    sent = null;
  };
  input.onblur = send;
  input.onkeydown = event => {
    if (event.key === 'Enter' && !event.isComposing) {
      sent = null;
      if (edited) send();
      else input.blur();
    } else if (event.key === 'Escape') {
      edited = false;
      input.value = live;
      input.blur();
      commit();
    }
  };
  // The value holds still for whoever is typing, and a refused one stays to be mended.
  return [input, text => {
    live = text;
    if (!edited && document.activeElement !== input) input.value = text;
  }];
}

function switchEditor(commit) {
  const box = make('input', {type: 'checkbox', onchange: () => commit(String(box.checked))});
  return [box, text => box.checked = text === 'true'];
}

function choiceEditor(commit, choices) {
  const select = make('select', {onchange: () => commit(select.value)}, ...choices.map(value => make('option', {value}, value)));
  return [select, text => {
    if (select.value !== text) select.value = text;
  }];
}

function fixedText() {
  const node = make('code.fixed');
  return [node, text => setText(node, text)];
}

function editorFor(field) {
  if (!field.editable) return fixedText;
  if (field.choices) return field.type === 'bool' ? switchEditor : choiceEditor;
  return textEditor;
}

function fieldRow(target, componentName, field) {
  const error = make('p.error', {role: 'alert'}), refs = make('span.refs');
  const commit = async text => {
    const ok = await reporting(error, () => text === undefined || post('set', {...target, field: field.name, text}));
    editor.ariaInvalid = !ok;
    return ok;
  };
  const [editor, show] = editorFor(field)(commit, field.choices);
  const showRefs = refList(refs);
  editor.ariaLabel = `${componentName}.${field.name}`;
  const name = make('span.key', {title: `${field.name}: ${field.type}`}, field.name === 'p0' ? 'value' : field.name);
  const node = make('div.field', {}, name, make('div.value', {}, editor, refs, error));
  return [node, ({text, refs}) => {
    show(text);
    showRefs(refs);
  }];
}

const folded = new Set(); // by name, so that a component stays folded from entity to entity

export function card(name, traits, ...body) {
  const summary = make('summary', {}, make('h3', {}, name), ...traits.map(trait => make('span.chip', {}, trait)));
  const node = make('details.card', {open: !folded.has(name)}, summary, ...body);
  node.ontoggle = () => folded[node.open ? 'delete' : 'add'](name);
  return node;
}

// componentList returns a function that shows an entity's components in parent,
// or with no entity the resources.
export function componentList(parent) {
  const show = keyed(parent, c => `${c.entity} ${c.type} ${c.name}`, ({entity, type, name, traits = []}) => {
    const body = make('div.fields');
    const showFields = keyed(body, f => f.name + editorFor(f).name, f => fieldRow({entity, type}, name, f));
    return [card(name, traits, body), c => showFields(c.fields)];
  });
  return (components = [], entity) => show(components.map(c => ({...c, entity})));
}
