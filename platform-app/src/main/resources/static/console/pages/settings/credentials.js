import { api, path } from '../../api.js';
import { html } from '../../lib.js';
import { useLive } from '../../live.js';
import { can, currentTenant } from '../../session.js';
import { ask, confirmDelete } from '../../ui/dialog.js';
import { Card, Empty, shown } from '../../ui/parts.js';
import { buttonColumn, Table } from '../../ui/table.js';
import { CREDENTIALS, wholeCredentials } from './actions/form.js';

const route = (name) => path`/actions/${name}/credentials`;

async function load() {
  const actions = (await api().items('/actions')).filter(({ type }) => !['email', 'point-write'].includes(type));
  const states = await Promise.all(actions.map(async ({ name }) => ({ name, ...(await api().get(route(name))) })));
  return states.filter(({ authType, needs }) => authType || needs);
}

async function edit({ name }) {
  const state = await api().get(route(name));
  const kept = state.set && !state.fault;
  ask({
    title: `Credentials for ${name}`,
    text: `They are never shown again. ${kept ? 'A blank field keeps what is set. ' : ''}Groups that wait for them go on by themselves.`,
    fields: [
      ...(state.needs ?? []).map((need) =>
        need === 'baseUrl'
          ? {
              name: need,
              label: 'Address of the account',
              value: state.baseUrl,
              required: true,
              wide: true,
              hint: 'A new one needs the secrets again.',
            }
          : { name: `values.${need}`, label: need, required: !kept },
      ),
      ...CREDENTIALS.filter(({ takenBy }) => takenBy.includes(state.authType)).map((field) => ({
        ...field,
        required: !kept && field.name !== 'password' && state.authType !== 'oauth2',
        stored: kept && field.name === 'password',
      })),
    ],
    action: (typed) => api().save(route(name), wholeCredentials(typed, kept), state),
  });
}

function uses({ set, fault, baseUrl }) {
  if (fault) return html`<span class="wrong">Nothing. The action has changed, and the tenant's credentials ${fault}</span>`;
  return set ? html`The tenant's own credentials<small>${baseUrl}</small>` : 'The shared credentials, if there are any';
}

function OwnCredentials() {
  const columns = [
    ['Action', (state) => state.name, 'text'],
    ['Uses', uses, 'text'],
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
