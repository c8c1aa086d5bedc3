import {andMore, keyed, make, refNode, setText} from './dom.js';
import {fieldList} from './fields.js';
import {view} from './view.js';

// A card stays folded, by its name, from entity to entity.
export function card(name, traits, body, ...extras) {
  const chips = traits.map(trait => make('span.chip', {}, trait));
  const node = make('details.card', {open: !view.folded.includes(name)}, make('summary', {}, make('h3', {}, name), ...chips, ...extras), body);
  node.ontoggle = () => view.folded = [...view.folded.filter(other => other !== name), ...node.open ? [] : [name]];
  return node;
}

const cross = (label, onclick) => make('button.small.writes.danger', {ariaLabel: label, title: label, onclick}, '×');

// componentList returns a function that shows an entity's components in parent, or
// with no entity the resources. edit(name, body) makes a change to the entity.
export function componentList(parent, edit) {
  const show = keyed(parent, c => `${c.entity} ${c.type} ${c.name}`, ({entity, type, name, traits = []}) => {
    const body = make('div.fields'), showFields = fieldList(body, {entity, type}, name);
    const added = make('span.chip.differs', {title: 'The prefab lacks it'}, 'added');
    const remove = entity ? cross(`Remove ${name}`, () => edit('remove', {type})) : '';
    return [card(name, traits, body, added, make('span.gap'), remove), c => {
      added.hidden = !c.added;
      showFields(c.fields);
    }];
  });
  return (components = [], entity) => show(components.map(c => ({...c, entity})));
}

// removedList shows the components that a prefab gave, and the entity lacks.
export const removedList = (parent, edit) => keyed(parent, JSON.stringify, ({type, name}) => [
  make('div.line.lost', {}, make('h3', {}, name), make('span.chip.differs', {title: 'The prefab has it'}, 'removed'), make('span.gap'),
    make('button.small.writes', {ariaLabel: `Restore ${name}`, onclick: () => edit('revert', {type})}, 'Restore')),
]);

// linkList returns a function that shows an entity's links in parent, a card for each relation and direction.
export function linkList(parent, edit) {
  const show = keyed(parent, l => `${l.entity} ${l.type} ${l.name} ${l.incoming}`, ({entity, type, name, incoming}) => {
    const ends = make('div'), rest = make('span.faint');
    const showEnds = keyed(ends, end => `${end.id} ${end.name}`, end => {
      const place = incoming ? {type, entity: end.id, target: entity} : {type, entity, target: end.id};
      const body = make('div.fields'), showFields = fieldList(body, place, name);
      const line = make('div.line', {}, make('span.refs', {}, refNode(end)), cross(`Unlink ${end.name ?? end.id}`, () => edit('unlink', place)));
      return [make('div.link', {}, line, body), ({fields}) => showFields(fields)];
    });
    return [card(name, [incoming ? 'links to this' : 'links from this'], make('div.fields', {}, ends, rest)), ({refs, count}) => {
      showEnds(refs);
      setText(rest, andMore(count, refs.length));
    }];
  });
  return (lists = [], entity) => show(lists.map(l => ({...l, entity})));
}
