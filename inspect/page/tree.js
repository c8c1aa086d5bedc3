import {get, isOutage, poll, post, reporting} from './api.js';
import {$, hrefOf, keyed, make, number, selectedID, setText, shortID} from './dom.js';

const maxOpen = 64;
const recountEvery = 3000; // ms; a count reads every entity, and a page seldom does

const open = new Map(); // an entity's id to the first child shown
let starts = [0]; // where each page up to this one starts
let counts = null;
let types = [];

// Rows hold still while the pointer is on its way to one.
let aimingUntil = 0, askedBefore;
$('tree').onpointermove = () => aimingUntil = performance.now() + 700;
$('tree').onpointerleave = () => aimingUntil = 0;

// pager returns a view of {first, shown, total, more, turn}.
function pager(node) {
  const back = make('button.back', {ariaLabel: 'Previous page'}, '‹');
  const next = make('button.next', {ariaLabel: 'Next page'}, '›');
  const range = make('span.faint');
  node.append(range, make('span.gap'), back, next);
  return page => {
    setText(range, page.shown ? `${number(page.first + 1)}–${number(page.first + page.shown)} of ${number(page.total)}${page.noun ?? ''}` : 'No entities');
    back.disabled = !page.less;
    next.disabled = !page.more;
    back.onclick = () => page.turn(-1);
    next.onclick = () => page.turn(1);
  };
}

function setOpen(id, first) {
  open.delete(id);
  if (first !== undefined) open.set(id, first);
  if (open.size > maxOpen) open.delete(open.keys().next().value);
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
    node.style.setProperty('--depth', row.depth);
    node.classList.toggle('selected', id === selectedID());
    twist.disabled = !row.children;
    twist.ariaExpanded = Boolean(row.rows);
    twist.onclick = () => {
      setOpen(id, open.has(id) ? undefined : 0);
      refresh();
    };
  }];
}

function childPager({depth}) {
  const node = make('div.row.pager');
  node.style.setProperty('--depth', depth);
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

const refresh = poll(500, async signal => {
  const search = $('search').value.trim(), query = $('query').value.trim();
  const recount = !counts || performance.now() - counts.at > recountEvery;
  const params = [['search', search], ['query', query], ['from', starts.at(-1)], ...[...open].map(pair => ['open', pair.join(':')])];
  const asked = JSON.stringify([params, selectedID()]);
  const page = await get('entities', recount ? [...params, ['count', '']] : params, signal);
  if (performance.now() < aimingUntil && counts && asked === askedBefore) return;
  askedBefore = asked;
  if (!page.rows.length && starts.length > 1) return turnTo(starts.slice(0, -1));
  if (recount) counts = {total: page.total, before: page.before, at: performance.now()};
  const shown = page.rows.length, first = counts.before;
  setText($('query-error'), '');
  showRows([...flatten(page.rows, 0, page.pageSize)]);
  showPager({
    first, shown, total: page.next ? Math.max(counts.total, first + shown + 1) : first + shown,
    noun: search || query ? ' found' : ' roots', less: starts.length > 1, more: page.next,
    turn: by => {
      if (by > 0 && starts.at(-1) === page.next || by < 0 && starts.length === 1) return; // a second click on one page
      const pages = by > 0 ? [...starts, page.next] : starts.slice(0, -1);
      turnTo(pages, counts && {...counts, before: pages.length > 1 ? Math.max(0, first + by * page.pageSize) : 0});
    },
  });
}, error => {
  if (!isOutage(error)) setText($('query-error'), error.message);
});

function turnTo(pages, known = null) {
  starts = pages;
  counts = known;
  $('tree').scrollTop = 0;
  refresh();
}

// reveal opens the rows above an entity, so that it shows if its root does.
export function reveal(ancestors = []) {
  for (const {id} of ancestors) if (!open.has(id)) setOpen(id, 0);
  refresh();
}

const showOptions = node => keyed(node, text => text, text => [make('option', {value: text}, text)]);
const showCompletions = showOptions($('completions'));
const showPrefabs = showOptions($('prefab'));

// complete offers the types that the last word of the query may become.
function complete() {
  const [, before, word] = $('query').value.match(/^(.*?-?)([^\s,|&!()-]*)$/);
  const typed = word.toLowerCase();
  const fits = word ? types.filter(name => name.toLowerCase().startsWith(typed)) : types;
  showCompletions(fits.includes(word) ? [] : fits.slice(0, 50).map(name => before + (/[\s,|&!()]/.test(name) ? `"${name}"` : name)));
}

let typing;
$('search').oninput = $('query').oninput = () => {
  complete();
  clearTimeout(typing);
  typing = setTimeout(turnTo, 150, [0]);
};

poll(3000, async signal => {
  const catalog = await get('catalog', {}, signal);
  types = catalog.types ?? [];
  complete();
  showPrefabs(catalog.prefabs);
  $('spawn').hidden = !catalog.prefabs;
});

$('spawn').onsubmit = event => {
  event.preventDefault();
  reporting($('spawn-error'), async () => {
    location.hash = hrefOf((await post('spawn', {name: $('prefab').value})).id);
  });
};

$('tree').onkeydown = event => {
  const row = event.target.closest('.row'), twist = row?.querySelector('.twist');
  const by = {ArrowUp: -1, ArrowDown: 1}[event.key];
  if (by) {
    const links = [...$('tree').querySelectorAll('a')];
    const link = links[links.indexOf(row?.querySelector('a')) + by];
    link?.focus();
    link?.click();
    event.preventDefault();
  } else if (event.key === (twist?.ariaExpanded === 'true' ? 'ArrowLeft' : 'ArrowRight')) {
    twist?.click();
  }
};
