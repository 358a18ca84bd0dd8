// A wall screen: one board, by the token in the address.
import { useBoard } from './board/stream.js';
import { Tiles } from './board/tiles.js';
import { timeZone } from './format.js';
import { html, render } from './lib.js';

function Wall() {
  const board = useBoard(`/wall/live?timeZone=${encodeURIComponent(timeZone)}`, { 'Sluice-Wall': location.hash.slice(1) });
  const { name = '', labels = {} } = board.layout ?? {};
  document.title = name || 'Sluice';
  return html`<header><h1>${[name, ...Object.values(labels)].join(' · ')}</h1>
      ${board.live && html`<time>${new Date(board.now).toLocaleTimeString('en-GB', { timeStyle: 'short' })}</time>`}</header>
    <${Tiles} board=${board} />`;
}

addEventListener('hashchange', () => location.reload());
render(html`<${Wall} />`, document.getElementById('wall'));
