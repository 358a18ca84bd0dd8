import { api } from '../../api.js';
import { html } from '../../lib.js';
import { ask } from '../../ui/dialog.js';
import { Preview } from './item-file.js';
import { sourceFields } from './source-fields.js';
import { groupAddress, groupFields } from './submit-file.js';

export async function submitFromSource() {
  const { fields, paramsIn } = await sourceFields();
  const [tenantChoice, actionChoice, ...terms] = await groupFields();
  async function preview(values, { settle }) {
    const { tenant, action, source, name, priority, startAt, window: hours, expireAfter, uniqueBy, pauseAtFailures } = values;
    const parameters = { action, source, window: hours, timeZone: hours && values.timeZone, expireAfter, uniqueBy, pauseAtFailures };
    const params = paramsIn(values);
    const shown = await api(tenant).post('/task-groups/preview', params, parameters);
    settle({ tenant, params, parameters: { ...parameters, name, priority, startAt } });
    return html`<${Preview} ...${shown} />`;
  }
  ask({
    title: 'Submit from a source',
    fields: [
      tenantChoice,
      actionChoice,
      ...fields,
      ...terms,
      { name: 'pauseAtFailures', label: 'Pause at failures', hint: 'A count of failed items.' },
    ],
    review: { label: 'Preview', action: preview },
    submit: 'Submit',
    async action({ tenant, params, parameters }) {
      location.hash = groupAddress(await api(tenant).submit(params, parameters, [parameters.source, params]));
    },
  });
}
