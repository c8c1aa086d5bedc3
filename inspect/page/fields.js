import {game, isOutage, post} from './api.js';
import {keyed, make, refList, setText} from './dom.js';
import {attempt, clear, reporting} from './messages.js';
import {pick} from './picker.js';

// Each editor returns [node, show] and, if it can hold an edit, a function that drops that.
// It calls commit(text), which resolves to the error if the game did not take the text,
// and calls commit() to give an edit up.

function textEditor(commit) {
  const input = make('input.code', {spellcheck: false, autocomplete: 'off'});
  let live = '', sent = null;
  let held = false; // The user is at the field, so its text holds still.
  let unsent = false; // The game was away, so the text goes when it is back.
  const edited = () => input.classList.contains('edited');
  function follow() {
    held = unsent = false;
    input.classList.remove('edited');
  }
  function show(text) {
    live = text;
    if (unsent) follow();
    if (held || edited() || input.value === text) return;
    input.value = text;
    if (document.activeElement === input) input.select(); // so that typing replaces it
  }
  function giveUp() {
    follow();
    show(live);
    commit();
  }
  async function send() {
    if (!edited() || sent === input.value || !input.isConnected) return;
    const text = sent = input.value, error = await commit(text);
    if (input.value !== text) return;
    if (error) unsent = isOutage(error); // A refused text stays, to be mended.
    else follow();
  }
  input.oninput = () => {
    input.classList.add('edited');
    [sent, unsent] = [null, false];
  };
  input.onfocus = input.onpointerdown = () => held = true;
  input.onblur = () => {
    held = false;
    queueMicrotask(send); // By then a field that is being taken off the page has gone.
  };
  input.onkeydown = event => {
    if (event.key === 'Enter' && !event.isComposing) {
      [sent, held] = [null, false];
      input.select();
      send();
    } else if (event.key === 'Escape') {
      giveUp();
    } else if (/^(Arrow|Home|End)/.test(event.key)) {
      held = true;
    }
  };
  return [input, show, giveUp];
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

// place names the value to the game, as {type, entity, target}.
function fieldRow(place, owner, field) {
  const error = make('p.error', {role: 'alert'}), refs = make('span.refs'), given = make('code.given');
  const label = `${owner}.${field.name}`;
  const send = (name, body) => reporting(error, () => post(name, {...place, field: field.name, ...body}));
  async function commit(text) {
    const problem = text === undefined ? clear(error) : await send('set', {text});
    editor.ariaInvalid = Boolean(problem) && !isOutage(problem);
    // Whoever left the field by choosing another entity would not see the message beside it.
    if (editor.ariaInvalid === 'true' && !node.closest('section')?.contains(document.activeElement)) {
      attempt(() => Promise.reject(new Error(`${label} was not set: ${problem.message}`)));
    }
    return problem;
  }
  const [editor, show, giveUp] = editorFor(field)(commit, field.choices);
  editor.ariaLabel = label;

  const choose = make('button.small', {ariaLabel: `Choose ${label}`, title: 'Choose an entity', hidden: !field.editable || !field.entity}, '…');
  choose.onclick = async () => {
    const id = await pick(`Set ${label} to`, 'None');
    if (!id) return;
    giveUp?.();
    commit(id);
  };
  const revert = make('button.small.writes', {ariaLabel: `Revert ${label}`, title: 'Go back to what the prefab gave'}, '↺');
  revert.onclick = () => {
    editor.focus(); // The button is about to go.
    giveUp?.();
    send('revert');
  };
  const override = make('span.chip', {title: 'The spawn or a child line gave this field its first value'}, 'override');
  const name = make('span.key', {title: `${field.name}: ${field.type}`}, field.name === 'p0' ? 'value' : field.name);
  const node = make('div.field', {}, name, make('div.value', {}, editor, choose, override, given, revert, refs, error));
  const showRefs = refList(refs);
  return [node, ({text, refs, prefab, overridden}) => {
    const differs = prefab !== undefined;
    show(text);
    showRefs(refs);
    node.classList.toggle('differs', differs);
    setText(given, given.title = differs ? `was ${prefab}` : '');
    revert.hidden = !differs || !field.editable;
    override.hidden = !overridden;
  }];
}

// fieldList shows the fields of one value in parent. A restart of the game makes them anew.
export const fieldList = (parent, place, owner) =>
  keyed(parent, f => `${game.restarts} ${f.name} ${editorFor(f).name}`, f => fieldRow(place, owner, f));
