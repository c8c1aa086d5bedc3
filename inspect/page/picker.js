import {get, poll} from './api.js';
import {$, keyed, make, setText, shortID} from './dom.js';
import {rove} from './keys.js';

const dialog = $('picker'), list = $('picker-list'), search = $('picker-search');

const showMatches = keyed(list, row => row.id, ({id, name = '', hint = '', parent}) => [
  make('button', {onclick: () => dialog.close(id)}, make('span.name', {}, name),
    make('span.hint', {}, parent ? `in ${parent.name ?? ''} ${shortID(parent.id)}` : hint), make('code.faint', {}, shortID(id))),
]);

// The list is read once for each search, so that it holds still under the pointer.
let listed = null;

async function load(signal) {
  const text = search.value.trim();
  if (!dialog.open || text === listed) return;
  const {rows, next} = await get('entities', {search: text}, signal);
  listed = text;
  showMatches(rows);
  rove(list);
  setText($('picker-note'), !rows.length ? 'No entity matches.' : !text ? 'These are roots. A search finds any entity.' : next ? 'There are more matches.' : '');
}

const refresh = poll(1000, load, error => setText($('picker-note'), error.message));

search.oninput = refresh;
search.onkeydown = async event => {
  if (event.key === 'ArrowDown') list.firstChild?.focus();
  if (event.key !== 'Enter' || event.isComposing) return;
  event.preventDefault(); // or the key would also press the button that gets the focus back
  await load().catch(refresh);
  if (search.value.trim() === listed && listed) list.firstChild?.click();
};

// pick resolves to the id of the entity that the user chooses, or to '' if they cancel.
// none is the label of a button that gives 'none', if there should be one.
export function pick(title, none = '') {
  setText($('picker-title'), title);
  setText($('pick-none'), none);
  $('pick-none').hidden = !none;
  search.value = dialog.returnValue = '';
  listed = null;
  showMatches([]);
  dialog.showModal();
  refresh();
  return new Promise(resolve => dialog.onclose = () => resolve(dialog.returnValue));
}
