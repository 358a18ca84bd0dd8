import { api, path } from '../api.js';
import { html } from '../lib.js';
import { useLive } from '../live.js';
import { can, currentTenant } from '../session.js';
import { ask, confirmDelete } from '../ui/dialog.js';
import { Card, Empty, shown } from '../ui/parts.js';
import { buttonColumn, Table } from '../ui/table.js';
import { CREDENTIALS, wholeCredentials } from './action-form.js';

const route = (name) => path`/actions/${name}/credentials`;

async function load() {
  const actions = (await api().items('/actions')).filter(({ type }) => type === 'rest');
  const states = await Promise.all(actions.map(async ({ name }) => ({ name, ...(await api().get(route(name))) })));
  return states.filter(({ authType }) => authType);
}

const edit = ({ name, authType }) =>
  ask({
    title: `Credentials for ${name}`,
    text: 'They are never shown again. If a group has paused itself for its credentials, resume it afterwards.',
    fields: CREDENTIALS.filter(({ takenBy }) => takenBy.includes(authType)).map((field) => ({
      ...field,
      required: field.name !== 'password',
    })),
    action: (typed) => api().put(route(name), wholeCredentials(typed)),
  });

function OwnCredentials() {
  const columns = [
    ['Action', (state) => state.name, 'text'],
    ['Uses', (state) => (state.set ? "The tenant's own credentials" : 'The shared credentials, if there are any'), 'text'],
    can('configure') &&
      buttonColumn((state) => [
        ['Set', () => edit(state)],
        state.set && ['Delete', () => confirmDelete(`the credentials for ${state.name}`, () => api().delete(route(state.name)))],
      ]),
  ];
  return shown(
    useLive(load, [currentTenant()], 10_000),
    (rows) => html`<${Table} rows=${rows} columns=${columns} empty="No action takes credentials." />`,
  );
}

export const Credentials = () =>
  html`<${Card} title="Credentials">${currentTenant() ? html`<${OwnCredentials} />` : html`<${Empty}>Choose a tenant to see its credentials.<//>`}<//>`;
