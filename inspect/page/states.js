import {get, post} from './api.js';
import {$, keyed, make, setText} from './dom.js';
import {rove} from './keys.js';
import {reporting} from './messages.js';
import {pollTab} from './tabs.js';

const showStates = keyed($('state-list'), states => states.name, ({name}) => {
  const choices = make('div.choices', {role: 'toolbar', ariaLabel: name}), error = make('p.error', {role: 'alert'}), coming = make('span.faint');
  const set = text => reporting(error, () => post('state', {name, text}));
  const other = make('input.code.writes', {placeholder: 'Another value, then Enter', ariaLabel: `Another ${name}`, spellcheck: false});
  other.onkeydown = async event => {
    if (event.key === 'Enter' && !event.isComposing && !await set(other.value)) other.value = '';
  };
  const showChoices = keyed(choices, choice => choice.text, ({text}) => {
    const button = make('button', {onclick: () => set(text)}, text || '""');
    return [button, ({current, next}) => {
      button.ariaPressed = text === current;
      button.classList.toggle('coming', text === next && next !== current);
      button.disabled = document.body.classList.contains('read-only');
    }];
  });
  const node = make('div.store', {}, make('div.line', {}, make('h3', {}, name), make('span.gap'), coming), choices, other, error);
  return [node, states => {
    showChoices(states.choices.map(text => ({...states, text})));
    setText(coming, states.next === states.current ? '' : `${states.next} is next`);
    rove(choices);
  }];
});

pollTab('states', 250, async signal => {
  const states = await get('states', {}, signal);
  showStates(states);
  $('no-states').hidden = states.length > 0;
});
