import { kept } from '../address.js';
import { api, path } from '../api.js';
import { useBoard } from '../board/stream.js';
import { Tiles } from '../board/tiles.js';
import { ago, count, labelText, timeZone } from '../format.js';
import { html, useState } from '../lib.js';
import { useLive } from '../live.js';
import { can } from '../session.js';
import { ask, confirmDelete } from '../ui/dialog.js';
import { identityFields, pointsField } from '../ui/fields.js';
import { act } from '../ui/notices.js';
import { Card, Choice, Empty, Heading, shown } from '../ui/parts.js';
import { buttonColumn, PagedTable, tenantColumn } from '../ui/table.js';

const TYPES = [
  ['value', 'A live value'],
  ['trend', 'A trend'],
  ['use', 'Use by day'],
  ['alarms', 'Active alarms'],
  ['table', 'A table of devices'],
];

const route = (name) => path`/boards/${name}`;
const address = ({ tenant, name }) => path`#/boards/${tenant}/${name}`;
const save = (board, changes) => api(board.tenant).save(route(board.name), { label: board.label, tiles: board.tiles, ...changes }, board);

async function editBoard(existing) {
  ask({
    title: existing ? `Edit ${existing.name}` : 'Add a board',
    fields: [
      ...(await identityFields(existing)),
      { name: 'label', label: 'Pick by label', value: existing?.label, hint: 'Such as building, so that one board serves them all.' },
    ],
    async action({ tenant, name, label }) {
      location.hash = address(await (existing ? save(existing, { label }) : api(tenant).save(route(name), { label, tiles: [] })));
    },
  });
}

function editTile(board, place) {
  const tile = board.tiles[place];
  ask({
    title: tile ? 'Edit the tile' : 'Add a tile',
    fields: [
      { name: 'type', label: 'Shows', options: TYPES, value: tile?.type },
      { name: 'title', label: 'Title', value: tile?.title },
      pointsField({ tenant: board.tenant, points: tile?.points ?? [{ device: '*', point: '*' }] }),
      {
        name: 'range',
        label: 'Goes back',
        value: tile?.range,
        hint: 'Such as 1d or 14d.',
        when: ({ type }) => ['trend', 'use'].includes(type),
      },
    ],
    action: (next) => save(board, { tiles: board.tiles.toSpliced(place, 1, next) }),
  });
}

function Links({ board, labels }) {
  const client = api(board.tenant);
  const links = `${route(board.name)}/links`;
  const make = () =>
    ask({
      title: 'Make a wall link',
      text: `Anyone who has it sees this board${labels ? ` for ${labelText(labels)}` : ''} without signing in, until it is revoked.`,
      fields: [{ name: 'name', label: 'Which screen it is for', wide: true }],
      submit: 'Make link',
      action: async (body) =>
        html`<p>Copy it now. It is shown only once.</p><p class="secret">${(await client.post(links, { ...body, labels })).url}</p>`,
    });
  const revoke = ({ id }) =>
    ask({
      title: 'Revoke this link?',
      text: 'Its screens go blank.',
      submit: 'Revoke',
      danger: true,
      action: () => client.delete(`${links}/${id}`),
    });
  const columns = [
    ['Screen', ({ name }) => name ?? 'Unnamed', 'text'],
    ['Shows', (link) => labelText(link.labels) || 'Everything', 'text'],
    ['Made', ({ createdAt }) => ago(createdAt)],
    buttonColumn((link) => [['Revoke', () => revoke(link)]]),
  ];
  return html`<${Card} title="Wall links" tools=${html`<button onClick=${make}>Make a wall link</button>`}>
    <${PagedTable} load=${(page) => client.get(links, page)} columns=${columns} empty="No links yet." />
  <//>`;
}

function Shown({ board, values }) {
  const [editing, edit] = useState(board.tiles.length === 0 && can('configure'));
  const [picked, pick] = kept('label');
  const value = values.includes(picked) ? picked : values[0];
  const client = api(board.tenant);
  const live = useBoard(client.link(`${route(board.name)}/live`, { timeZone, label: value && `${board.label}:${value}` }));
  const without = (place) => board.tiles.toSpliced(place, 1);
  const button = (text, action) => html`<button class="small" onClick=${() => act(action)}>${text}</button>`;
  const tools = (place) =>
    html`<p>${button('Edit', () => editTile(board, place))}
      ${place > 0 && button('Earlier', () => save(board, { tiles: without(place).toSpliced(place - 1, 0, board.tiles[place]) }))}
      ${button('Remove', () => save(board, { tiles: without(place) }))}</p>`;
  const remove = () =>
    confirmDelete(`${board.name} and its links`, () => client.delete(route(board.name)).then(() => void (location.hash = '#/boards')));
  return html`<${Heading} title=${board.name} back=${['#/boards', 'Boards']}>
      ${value && html`<${Choice} label=${board.label} options=${values.map((one) => [one, one])} value=${value} set=${pick} />`}
      ${
        editing &&
        html`<button onClick=${remove}>Delete</button><button onClick=${() => act(() => editBoard(board))}>Settings</button>
        <button class="primary" onClick=${() => editTile(board, board.tiles.length)}>Add a tile</button>`
      }
      ${can('configure') && html`<button onClick=${() => edit(!editing)}>${editing ? 'Done' : 'Edit board'}</button>`}
    <//>
    ${board.tiles.length ? html`<${Tiles} board=${live} tools=${editing && live.layout?.tiles.length === board.tiles.length ? tools : null} />` : html`<${Empty}>No tiles yet.<//>`}
    ${editing && html`<${Links} board=${board} labels=${value && { [board.label]: value }} />`}`;
}

export function Board({ at: [tenant, name] }) {
  const client = api(tenant);
  return shown(
    useLive(() => Promise.all([client.get(route(name)), client.items('/labels')]), [], 10_000),
    ([board, labels]) =>
      html`<${Shown} board=${board} values=${labels.filter((label) => label.name === board.label).map(({ value }) => value)} />`,
  );
}

export function Boards() {
  const columns = [
    ['Board', (board) => html`<a href=${address(board)}>${board.name}</a>`, 'text'],
    tenantColumn(),
    ['Picks by', ({ label }) => label ?? '–'],
    ['Tiles', ({ tiles }) => count(tiles.length), 'number'],
  ];
  return html`<${Heading} title="Boards">${can('configure') && html`<button class="primary" onClick=${() => act(() => editBoard())}>Add a board</button>`}<//>
    <${Card} title="By name">
      <${PagedTable} load=${(page) => api().get('/boards', page)} columns=${columns} empty="No boards yet. A board is a page of live tiles, also for a wall screen." />
    <//>`;
}
