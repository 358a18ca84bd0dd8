package dev.sluice.opcua;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static org.eclipse.milo.opcua.stack.core.types.builtin.unsigned.Unsigned.uint;

import dev.sluice.iot.driver.DeviceException;
import dev.sluice.iot.driver.SecretKeeper;
import java.security.GeneralSecurityException;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.eclipse.milo.opcua.sdk.client.DiscoveryClient;
import org.eclipse.milo.opcua.sdk.client.OpcUaClient;
import org.eclipse.milo.opcua.sdk.client.OpcUaClientConfig;
import org.eclipse.milo.opcua.sdk.client.OpcUaClientConfigBuilder;
import org.eclipse.milo.opcua.sdk.client.SessionActivityListener;
import org.eclipse.milo.opcua.sdk.client.UaSession;
import org.eclipse.milo.opcua.sdk.client.identity.UsernameProvider;
import org.eclipse.milo.opcua.stack.core.AttributeId;
import org.eclipse.milo.opcua.stack.core.NamespaceTable;
import org.eclipse.milo.opcua.stack.core.NodeIds;
import org.eclipse.milo.opcua.stack.core.StatusCodes;
import org.eclipse.milo.opcua.stack.core.UaException;
import org.eclipse.milo.opcua.stack.core.security.SecurityPolicy;
import org.eclipse.milo.opcua.stack.core.types.builtin.DataValue;
import org.eclipse.milo.opcua.stack.core.types.builtin.DateTime;
import org.eclipse.milo.opcua.stack.core.types.builtin.ExpandedNodeId;
import org.eclipse.milo.opcua.stack.core.types.builtin.LocalizedText;
import org.eclipse.milo.opcua.stack.core.types.builtin.NodeId;
import org.eclipse.milo.opcua.stack.core.types.builtin.QualifiedName;
import org.eclipse.milo.opcua.stack.core.types.builtin.StatusCode;
import org.eclipse.milo.opcua.stack.core.types.enumerated.MessageSecurityMode;
import org.eclipse.milo.opcua.stack.core.types.enumerated.TimestampsToReturn;
import org.eclipse.milo.opcua.stack.core.types.structured.EndpointDescription;
import org.eclipse.milo.opcua.stack.core.types.structured.ReadValueId;
import org.eclipse.milo.opcua.stack.core.util.CertificateUtil;
import org.eclipse.milo.opcua.stack.core.util.EndpointUtil;
import org.eclipse.milo.opcua.stack.transport.client.tcp.OpcTcpClientTransportConfigBuilder;
import org.jspecify.annotations.Nullable;

/** One session with a server. Milo would reconnect by itself, perhaps to renumbered namespaces, so after any break this is dropped. */
final class PlcConnection implements AutoCloseable {

    private static final int USUAL_NODES_IN_A_CALL = 1000;

    private final OpcUaClient client;
    private final Duration timeout;
    private volatile boolean broken;
    private NamespaceTable namespaces = new NamespaceTable();
    private int nodesInARead = 1;

    private PlcConnection(OpcUaClient client, Duration timeout) {
        this.client = client;
        this.timeout = timeout;
        client.addSessionActivityListener(new SessionActivityListener() {
            @Override
            public void onSessionInactive(UaSession session) {
                broken = true;
            }
        });
    }

    static PlcConnection open(ServerSettings server, Duration timeout, SecretKeeper secrets) throws DeviceException {
        Consumer<OpcTcpClientTransportConfigBuilder> transport = builder ->
                builder.setConnectTimeout(uint(timeout.toMillis())).setAcknowledgeTimeout(uint(timeout.toMillis()));
        EndpointDescription endpoint = choose(
                server, await(DiscoveryClient.getEndpoints(server.endpoint(), transport), timeout.multipliedBy(2)));
        PlcConnection connection;
        try {
            connection = new PlcConnection(
                    OpcUaClient.create(configOf(server, endpoint, timeout, secrets), transport), timeout);
        } catch (UaException | GeneralSecurityException e) {
            throw DeviceException.unreachable("a certificate can't be read");
        }
        try {
            // The channel, the session and the sign-in each have the timeout.
            await(connection.client.connectAsync(), timeout.multipliedBy(3));
            connection.nodesInARead = connection.limit(
                    NodeIds.Server_ServerCapabilities_OperationLimits_MaxNodesPerRead, USUAL_NODES_IN_A_CALL);
            connection.namespaces = new NamespaceTable(connection.readNamespaces());
            return connection;
        } catch (DeviceException | RuntimeException e) {
            connection.close();
            throw e;
        }
    }

    OpcUaClient client() {
        return client;
    }

    NamespaceTable namespaces() {
        return namespaces;
    }

    boolean isBroken() {
        return broken;
    }

    void markBroken() {
        broken = true;
    }

    /** Null if the server has no such namespace. */
    @Nullable
    NodeId resolve(ExpandedNodeId name) {
        return name.toNodeId(namespaces).orElse(null);
    }

    /** Throws if a node's number may no longer mean what it did. */
    void checkNamespaces() throws DeviceException {
        if (!Arrays.equals(readNamespaces(), namespaces.toArray())) {
            broken = true;
            throw DeviceException.unreachable("the server has changed its namespaces");
        }
    }

    /** A limit that the server states, or {@code usual} if that is lower or there is none. */
    int limit(NodeId node, int usual) throws DeviceException {
        return read(node, AttributeId.Value).value().value() instanceof Number stated && stated.longValue() > 0
                ? (int) Math.min(stated.longValue(), usual)
                : usual;
    }

    /** From a reply's header, since some servers move their CurrentTime only once a second. */
    @Nullable
    DateTime readTime() throws DeviceException {
        var state = new ReadValueId(
                NodeIds.Server_ServerStatus_State, AttributeId.Value.uid(), null, QualifiedName.NULL_VALUE);
        return await(client.readAsync(0, TimestampsToReturn.Neither, List.of(state)))
                .getResponseHeader()
                .getTimestamp();
    }

    /** A server that takes no writes refuses the whole request, and that is no reason to end the session. */
    StatusCode write(NodeId node, DataValue value) throws DeviceException {
        return await(client.writeValuesAsync(List.of(node), List.of(value))
                .thenApply(statuses -> statuses.get(0))
                .exceptionallyCompose(failure -> UaException.extractStatusCode(failure)
                        .filter(Statuses::forbidsWrites)
                        .map(CompletableFuture::completedFuture)
                        .orElseGet(() -> CompletableFuture.failedFuture(failure))));
    }

    DataValue read(NodeId node, AttributeId attribute) throws DeviceException {
        return read(List.of(node), attribute).get(0);
    }

    List<DataValue> read(List<NodeId> nodes, AttributeId attribute) throws DeviceException {
        var values = new ArrayList<DataValue>(nodes.size());
        for (List<NodeId> part : parts(nodes, nodesInARead)) {
            DataValue[] results = await(client.readAsync(
                            0,
                            TimestampsToReturn.Both,
                            part.stream()
                                    .map(node -> new ReadValueId(node, attribute.uid(), null, QualifiedName.NULL_VALUE))
                                    .toList()))
                    .getResults();
            if (results == null || results.length != part.size()) {
                throw DeviceException.unreachable("the server's reply doesn't fit the request");
            }
            Collections.addAll(values, results);
        }
        return values;
    }

    <T> T await(CompletableFuture<T> reply) throws DeviceException {
        return await(reply, 1);
    }

    /** A request that got no answer must not go out later, so that ends the connection. */
    <T> T await(CompletableFuture<T> reply, int requests) throws DeviceException {
        try {
            return await(reply, timeout.multipliedBy(requests));
        } catch (DeviceException e) {
            close();
            throw e;
        }
    }

    @Override
    public void close() {
        broken = true;
        var unused = client.disconnectAsync();
    }

    static <T> List<List<T>> parts(List<T> all, int size) {
        return IntStream.iterate(0, start -> start < all.size(), start -> start + size)
                .mapToObj(start -> all.subList(start, Math.min(start + size, all.size())))
                .toList();
    }

    private String[] readNamespaces() throws DeviceException {
        if (read(NodeIds.Server_NamespaceArray, AttributeId.Value).value().value() instanceof String[] uris
                && uris.length > 0) {
            return uris;
        }
        throw DeviceException.unreachable("the server doesn't name its namespaces");
    }

    private static <T> T await(CompletableFuture<T> reply, Duration timeout) throws DeviceException {
        try {
            return reply.copy()
                    .orTimeout(timeout.toMillis(), TimeUnit.MILLISECONDS)
                    .join();
        } catch (CompletionException e) {
            throw e.getCause() instanceof TimeoutException
                    ? DeviceException.silent(timeout)
                    : DeviceException.unreachable(UaException.extractStatusCode(e)
                            .map(Statuses::explain)
                            .orElse("no connection to the server"));
        }
    }

    /** It connects to the address that the admin gave, whatever the server calls itself, and never with less security than was asked for. */
    private static EndpointDescription choose(ServerSettings server, List<EndpointDescription> offered)
            throws DeviceException {
        MessageSecurityMode mode =
                server.policy() == SecurityPolicy.None ? MessageSecurityMode.None : MessageSecurityMode.SignAndEncrypt;
        EndpointDescription found = offered.stream()
                .filter(one -> server.policy().getUri().equals(one.getSecurityPolicyUri())
                        && one.getSecurityMode() == mode
                        && String.valueOf(one.getEndpointUrl()).startsWith("opc.tcp"))
                .findFirst()
                .orElseThrow(() -> DeviceException.unreachable("the server doesn't offer the securityPolicy "
                        + server.policy() + (mode == MessageSecurityMode.None ? "" : " with signing and encryption")
                        + "; it offers "
                        + offered.stream()
                                .flatMap(one -> SecurityPolicy.fromUriSafe(one.getSecurityPolicyUri()).stream())
                                .map(Enum::name)
                                .distinct()
                                .collect(Collectors.joining(", "))));
        return EndpointUtil.updateUrl(
                found, EndpointUtil.getHost(server.endpoint()), EndpointUtil.getPort(server.endpoint()));
    }

    private static OpcUaClientConfig configOf(
            ServerSettings server, EndpointDescription endpoint, Duration timeout, SecretKeeper secrets)
            throws DeviceException, UaException, GeneralSecurityException {
        OpcUaClientConfigBuilder config = OpcUaClientConfig.builder()
                .setEndpoint(endpoint)
                .setApplicationName(LocalizedText.english("Sluice"))
                .setApplicationUri("urn:sluice")
                .setRequestTimeout(uint(timeout.toMillis()))
                // A PLC has room for few sessions, so one that a cut line leaves behind must soon end.
                .setSessionTimeout(uint(30_000));
        if (server.username() != null) {
            config.setIdentityProvider(new UsernameProvider(
                    server.username(), secrets.open(requireNonNullElse(server.sealedPassword(), ""))));
        }
        if (server.policy() == SecurityPolicy.None && server.serverCertificate() == null) {
            return config.build();
        }
        String shown =
                Certificates.fingerprintOf(endpoint.getServerCertificate().bytesOrEmpty());
        if (!shown.equals(server.serverCertificate())) {
            throw DeviceException.unreachable((server.serverCertificate() == null
                            ? "the server's certificate is not trusted yet"
                            : "the server's certificate has changed")
                    + "; compare its SHA-256 fingerprint " + shown + " with the PLC's, and have an admin accept it");
        }
        if (server.policy() == SecurityPolicy.None) {
            return config.build();
        }
        var own = new Certificates.Pem(
                requireNonNull(server.clientCertificate()), secrets.open(requireNonNull(server.sealedClientKey())));
        X509Certificate certificate = own.parsedCertificate();
        X509Certificate accepted = CertificateUtil.decodeCertificate(
                endpoint.getServerCertificate().bytesOrEmpty());
        return config.setKeyPair(own.keyPair())
                .setCertificate(certificate)
                .setCertificateChain(new X509Certificate[] {certificate})
                .setApplicationUri(CertificateUtil.getSanUri(certificate).orElseThrow())
                .setCertificateValidator((chain, uri, hosts) -> {
                    if (!chain.get(0).equals(accepted)) {
                        throw new UaException(StatusCodes.Bad_CertificateUntrusted);
                    }
                })
                .build();
    }
}
