import {get, poll} from './api.js';

// catalog holds the names that the page offers.
export const catalog = {types: [], components: [], relations: [], prefabs: []};

const listeners = [];

export const onCatalog = listener => listeners.push(listener);

poll(3000, async signal => {
  const latest = await get('catalog', {}, signal);
  for (const list in catalog) catalog[list] = latest[list] ?? [];
  for (const listener of listeners) listener();
});
