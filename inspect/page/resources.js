import {get} from './api.js';
import {componentList} from './cards.js';
import {$} from './dom.js';
import {pollTab} from './tabs.js';

const showResources = componentList($('resource-list'));

pollTab('resources', 200, async signal => {
  const resources = await get('resources', {}, signal);
  showResources(resources);
  $('no-resources').hidden = resources.length > 0;
});
