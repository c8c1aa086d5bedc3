import {get, poll} from './api.js';
import {componentList} from './cards.js';
import {$} from './dom.js';
import {restoreScroll} from './view.js';

const showResources = componentList($('resource-list'));

poll(200, async signal => {
  if ($('resources').hidden) return;
  const resources = await get('resources', {}, signal);
  showResources(resources);
  $('no-resources').hidden = resources.length > 0;
  restoreScroll($('resources'));
});
