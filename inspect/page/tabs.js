import {refreshAll} from './api.js';
import {$} from './dom.js';
import {rove} from './keys.js';
import {onVisit, view} from './view.js';

function showTab() {
  for (const tab of $('tabs').children) {
    const pane = $(tab.getAttribute('aria-controls'));
    pane.hidden = pane.id !== view.tab;
    tab.ariaSelected = !pane.hidden;
    if (!pane.hidden) rove($('tabs'), tab);
  }
}
onVisit(showTab);

for (const tab of $('tabs').children) {
  tab.onclick = () => {
    view.tab = tab.getAttribute('aria-controls');
    showTab();
    refreshAll();
  };
}
