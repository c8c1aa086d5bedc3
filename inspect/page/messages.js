import {isOutage, post} from './api.js';
import {$, setText} from './dom.js';

// readingTime is how long a message about an outage stays, though the game is back.
const readingTime = 3000;

const shown = new Map(); // a node to {outage, since}

export function clear(node) {
  setText(node, '');
  shown.delete(node);
}

// reporting runs an action, and shows its error in a node. It returns the error, if any.
export async function reporting(node, action) {
  try {
    await action();
    clear(node);
    clear($('message'));
  } catch (error) {
    setText(node, error.message);
    shown.set(node, {outage: isOutage(error), since: performance.now()});
    return error;
  }
}

// attempt reports above the panes, where no choice of tab or entity hides it.
export const attempt = action => reporting($('message'), action);

export const change = (name, body) => attempt(() => post(name, body));

// clearOutdated is called when the game answers. A new process outdates every message.
export function clearOutdated(restarted) {
  for (const [node, {outage, since}] of shown) {
    if (restarted || !node.isConnected || outage && performance.now() - since > readingTime) clear(node);
  }
}

$('dismiss-message').onclick = () => clear($('message'));
