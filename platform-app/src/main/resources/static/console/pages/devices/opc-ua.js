import { path } from '../../api.js';
import { plural } from '../../format.js';
import { html, useState } from '../../lib.js';
import { useLive } from '../../live.js';
import { isAdmin } from '../../session.js';
import { ask } from '../../ui/dialog.js';
import { shown } from '../../ui/parts.js';
import { buttonColumn, Table } from '../../ui/table.js';
import { addPoints } from './points/forms.js';

const TOP = { name: 'Objects', nodeId: 'i=85' };
const RARELY = 600_000;

function Browser({ client, device, chosen }) {
  const [trail, go] = useState([TOP]);
  const [, redraw] = useState();
  const { nodeId } = trail.at(-1);
  const children = useLive(() => client.post(path`/devices/${device.name}/test-read`, { browse: nodeId }), [nodeId], RARELY);
  function choose(node, on) {
    if (on) chosen.set(node.nodeId, { ...node, name: [...trail.slice(1), node].map(({ name }) => name).join('.') });
    else chosen.delete(node.nodeId);
    redraw({});
  }
  const columns = [
    [
      'Add',
      (node) =>
        node.type &&
        html`<input type="checkbox" aria-label="Add ${node.name}" checked=${chosen.has(node.nodeId)} onChange=${({ target }) => choose(node, target.checked)} />`,
    ],
    ['Node', (node) => html`${node.name}<small>${node.nodeId}</small>`, 'text'],
    ['Type', ({ type }) => type],
    ['Unit', ({ unit }) => unit],
    buttonColumn((node) => [['Open', () => go([...trail, node])]]),
  ];
  return html`<p class="tools">${trail.map((node, at) => html`<button type="button" class="link" onClick=${() => go(trail.slice(0, at + 1))}>${node.name} /</button>`)}
      <span class="muted">${plural(chosen.size, 'variable')} chosen</span></p>
    ${shown(children, ({ items }) => html`<${Table} rows=${items} rowKey=${(node) => node.nodeId} columns=${columns} empty="Nothing is below this node." />`)}`;
}

export function browse(client, device) {
  const chosen = new Map();
  ask({
    title: `Browse ${device.name}`,
    body: html`<${Browser} client=${client} device=${device} chosen=${chosen} />`,
    submit: 'Add points',
    action: () => addPoints(client, path`/devices/${device.name}`, [...chosen.values()]),
  });
}

async function accept(client, name, fingerprint) {
  const device = await client.get(path`/devices/${name}`);
  ask({
    title: `Trust the certificate of ${name}?`,
    text: 'Accept it only if the PLC or its engineering tool shows the same SHA-256 fingerprint.',
    body: html`<p class="secret">${fingerprint}</p>`,
    submit: 'Trust it',
    action: () => client.save(path`/devices/${name}`, { ...device, serverCertificate: fingerprint }, device),
  });
}

export function Certificates({ client, device }) {
  const fingerprint = device.lastError?.match(/fingerprint ([0-9A-F:]{95})/)?.[1];
  return html`${fingerprint && isAdmin() && html`<button onClick=${() => accept(client, device.name, fingerprint)}>Review its certificate</button>`}
    ${device.clientCertificate && html`<a class="button" href=${client.link(path`/devices/${device.name}/certificate`)} download="sluice-${device.name}.der">Sluice's certificate</a>`}`;
}
