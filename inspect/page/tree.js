import {get, isOutage, poll} from './api.js';
import {catalog, onCatalog} from './catalog.js';
import {$, hrefOf, keyed, make, number, optionList, pager, setText, shortID} from './dom.js';
import {rove} from './keys.js';
import {onVisit, restoreScroll, selectedID, view} from './view.js';

const maxOpen = 64;
const recountEvery = 3000; // ms; a count reads every entity, and a page seldom does

let counts = null; // {total, before, previous, at}
let sought = null; // This is the id of an entity to bring into view.

// Rows hold still while the pointer is on its way to one.
let aimingUntil = 0, askedBefore;
for (const type of ['pointermove', 'dragover']) $('tree').addEventListener(type, () => aimingUntil = performance.now() + 700);
$('tree').onpointerleave = () => aimingUntil = 0;

// setOpen shows an entity's children from a place on or, with no place, hides them.
function setOpen(id, first) {
  delete view.open[id];
  if (first !== undefined) view.open[id] = first;
  for (const oldest of Object.keys(view.open).slice(0, -maxOpen)) delete view.open[oldest];
}

function entityRow({id}) {
  const twist = make('button.twist', {ariaLabel: 'Children'});
  const [name, children, hint] = [make('span.name'), make('span.count'), make('span.hint')];
  const link = make('a', {href: hrefOf(id), title: id}, name, children, hint, make('code.faint', {}, shortID(id)));
  const node = make('div.row', {}, twist, link);
  node.dataset.id = id;
  return [node, row => {
    setText(name, row.name ?? '');
    setText(children, row.children ? number(row.children) : '');
    setText(hint, row.name ? '' : row.hint ?? 'no components');
    node.style.setProperty('--depth', node.dataset.depth = row.depth);
    node.classList.toggle('disabled', Boolean(row.disabled));
    twist.disabled = !row.children;
    twist.ariaExpanded = Boolean(row.rows);
    twist.onclick = () => {
      setOpen(id, id in view.open ? undefined : 0);
      refresh();
    };
  }];
}

function childPager({depth}) {
  const node = make('div.row.pager');
  node.style.setProperty('--depth', node.dataset.depth = depth);
  return [node, pager(node)];
}

const showRows = keyed($('tree'), row => row.id + (row.turn ? ' pager' : ''), row => row.turn ? childPager(row) : entityRow(row));
const showPager = pager($('pager'));

function* flatten(rows, depth, pageSize) {
  for (const row of rows) {
    yield {...row, depth};
    if (!row.rows) continue;
    const {id, first = 0, children: total} = row, shown = row.rows.length;
    if (total > pageSize) {
      const turn = by => {
        setOpen(id, Math.max(0, first + by * pageSize));
        refresh();
      };
      yield {id, depth: depth + 1, first, shown, total, less: first > 0, more: first + shown < total, turn};
    }
    yield* flatten(row.rows, depth + 1, pageSize);
  }
}

const rowOf = id => [...$('tree').children].find(row => row.dataset.id === id);

function markSelected() {
  const id = selectedID(), focused = document.activeElement;
  for (const row of $('tree').children) row.classList.toggle('selected', row.dataset.id === id);
  rove($('tree'), focused, rowOf(id)?.querySelector('a'), $('tree').querySelector('a'));
}

function showFilter() {
  for (const name of ['search', 'query']) if ($(name).value !== view[name]) $(name).value = view[name];
}

// seek turns to the page that has an entity. It drops a search or a query that hides
// the entity, and searches for one that is too deep for the tree to open.
async function seek(id, signal) {
  for (const filter of [{search: view.search, query: view.query}, {search: '', query: ''}, {search: id, query: ''}]) {
    const {shown} = await get('entities', {...filter, show: id}, signal).catch(error => {
      if (isOutage(error)) throw error;
      return {};
    });
    if (!shown) continue;
    Object.assign(view, filter, {from: shown.from});
    for (const [above, first] of Object.entries(shown.open)) setOpen(above, first);
    counts = null;
    return showFilter();
  }
}

function showPage(page) {
  const shown = page.rows.length, {before: first, previous} = counts;
  setText($('query-error'), '');
  showRows([...flatten(page.rows, 0, page.pageSize)]);
  showPager({
    first, shown, total: page.next ? Math.max(counts.total, first + shown + 1) : first + shown,
    noun: view.search.trim() || view.query.trim() ? ' found' : ' roots', less: first > 0, more: page.next,
    turn: by => turnTo(by > 0 ? page.next : previous),
  });
  markSelected();
  restoreScroll($('tree'));
}

const refresh = poll(500, async signal => {
  if (sought) await seek(sought, signal);
  const recount = !counts || performance.now() - counts.at > recountEvery;
  const params = [['search', view.search], ['query', view.query], ['from', view.from], ...Object.entries(view.open).map(pair => ['open', pair.join(':')])];
  const asked = JSON.stringify([params, selectedID()]);
  const page = await get('entities', recount ? [...params, ['count', '']] : params, signal);
  if (performance.now() < aimingUntil && counts && asked === askedBefore) return;
  askedBefore = asked;
  if (!page.rows.length && view.from > 0) return turnTo(recount ? page.previous : view.from);
  if (recount) counts = {total: page.total, before: page.before, previous: page.previous, at: performance.now()};
  showPage(page);
  if (sought) rowOf(sought)?.scrollIntoView({block: 'center'});
  sought = null;
}, error => {
  if (isOutage(error)) return;
  sought = null;
  setText($('query-error'), error.message);
});

function turnTo(from) {
  view.from = from;
  counts = sought = null;
  $('tree').scrollTop = 0;
  refresh();
}

// reveal brings an entity into view, wherever it now is.
export function reveal(id) {
  sought = id;
  refresh();
}

onVisit(restored => {
  const row = rowOf(selectedID());
  sought = restored || row ? null : selectedID();
  if (restored) counts = null;
  else row?.scrollIntoView({block: 'nearest'});
  showFilter();
  markSelected();
});

const showCompletions = optionList($('completions'));

// complete offers the types that the last word of the query may become.
function complete() {
  const [, before, word] = $('query').value.match(/^(.*?-?)([^\s,|&!()-]*)$/);
  const typed = word.toLowerCase();
  const fits = catalog.types.filter(name => name.toLowerCase().startsWith(typed));
  showCompletions(fits.includes(word) ? [] : fits.slice(0, 50).map(name => before + (/[\s,|&!()]/.test(name) ? `"${name}"` : name)));
}
onCatalog(complete);

let typing;
$('search').oninput = $('query').oninput = () => {
  complete();
  Object.assign(view, {search: $('search').value, query: $('query').value, from: 0});
  sought = null;
  clearTimeout(typing);
  typing = setTimeout(turnTo, 150, 0);
};
