import {get, isOutage, poll, post} from './api.js';
import {card, componentList, linkList, removedList} from './cards.js';
import {catalog} from './catalog.js';
import {$, andMore, counted, keyed, make, refList, setText} from './dom.js';
import {rove} from './keys.js';
import {clear, reporting} from './messages.js';
import {restoreScroll, selectedID} from './view.js';

// shown is the entity that the buttons act on, or null.
export let shown = null;

export const act = action => reporting($('entity-error'), action);

export const edit = (name, body) => act(() => post(name, {entity: shown.id, ...body}));

const typeList = select => keyed(select, JSON.stringify, ({type, name}) => [make('option', {value: type}, name)]);

const showAncestors = refList($('ancestors'));
const showComponents = componentList($('components'), edit);
const showRemoved = removedList($('removed'), edit);
const showLinks = linkList($('links'), edit);
const showAddable = typeList($('component')), showRelations = typeList($('relation'));
const showChildren = keyed($('children'), entity => entity.id, () => {
  const refs = make('span.refs'), rest = make('span.faint'), showRefs = refList(refs);
  return [card('Children', [], make('div.fields', {}, refs, rest)), ({childRefs, children}) => {
    showRefs(childRefs);
    setText(rest, andMore(children, childRefs.length));
  }];
});

function origin({prefab, components = []}) {
  if (!prefab) return '';
  const fields = components.flatMap(c => c.fields ?? []).filter(f => f.prefab !== undefined);
  const n = fields.length + components.filter(c => c.added).length + (prefab.removed?.length ?? 0);
  return `prefab ${prefab.name}${n ? ', ' + counted(n, 'difference') : ''}`;
}

function showHead(entity) {
  setText($('name'), entity.name ?? 'Entity');
  setText($('uuid'), entity.id);
  setText($('origin'), origin(entity));
  showAncestors(entity.ancestors?.toReversed());
  $('disabled').hidden = !entity.disabled;
  setText($('enable'), entity.disabled ? 'Enable' : 'Disable');
  setText($('enable-deep'), $('enable').textContent + ' tree');
  for (const button of $('actions').querySelectorAll('.deep')) button.hidden = !entity.children;
  $('spawn-child').hidden = !catalog.prefabs.length;
  rove($('actions'));
}

function showAdditions({components = []}) {
  const addable = catalog.components.filter(({type}) => !components.some(c => c.type === type));
  showAddable(addable);
  showRelations(catalog.relations);
  $('add').disabled = !addable.length;
  $('relation').hidden = $('link').hidden = !catalog.relations.length;
}

// keepingFocus runs a change of the pane. If that takes away the control that has
// the focus, the pane gets it, so that Tab goes on from here.
function keepingFocus(pane, change) {
  const focused = document.activeElement, inside = pane.contains(focused);
  change();
  if (inside && !focused.checkVisibility()) pane.focus({preventScroll: true});
}

function showPane(entity, whyNot) {
  if (shown?.id !== entity?.id) clear($('entity-error'));
  shown = entity;
  $('nothing').hidden = Boolean(entity);
  $('about').hidden = $('details').hidden = $('additions').hidden = !entity;
  if (!entity) {
    showComponents(); // Their unsent edits go with them.
    showLinks();
    return setText($('nothing'), whyNot);
  }
  showHead(entity);
  showComponents(entity.components, entity.id);
  showRemoved(entity.prefab?.removed);
  showChildren(entity.children ? [entity] : []);
  showLinks(entity.links, entity.id);
  showAdditions(entity);
  restoreScroll($('details'));
}

const show = (entity, whyNot) => keepingFocus($('selected'), () => showPane(entity, whyNot));

let lastSeen = null, entering = null;

// enter moves the focus to an entity's first field, once that is shown.
export function enter(id) {
  entering = id;
}

poll(200, async signal => {
  const id = selectedID();
  if (!id) return show(null, 'Choose an entity to see its components.');
  show(lastSeen = await get('entity', {id}, signal));
  if (entering === id) ([...$('details').querySelectorAll('input, select')].find(c => c.checkVisibility()) ?? $('selected')).focus();
  entering = null;
}, error => {
  if (!isOutage(error)) show(null, error.status === 404 ? `${lastSeen?.id === selectedID() && lastSeen.name || 'The entity'} (${selectedID()}) is not alive.` : error.message);
});
