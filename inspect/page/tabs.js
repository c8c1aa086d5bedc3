import {poll, refreshAll} from './api.js';
import {$} from './dom.js';
import {rove} from './keys.js';
import {onVisit, restoreScroll, view} from './view.js';

// pollTab is poll for a function that fills a tab, which rests while another is shown.
export const pollTab = (id, interval, fill) => poll(interval, async signal => {
  if ($(id).hidden) return;
  await fill(signal);
  restoreScroll($(id));
});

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
