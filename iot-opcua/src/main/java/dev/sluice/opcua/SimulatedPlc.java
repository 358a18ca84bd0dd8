package dev.sluice.opcua;

import static java.util.Objects.requireNonNull;

import java.security.KeyPair;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.eclipse.milo.opcua.sdk.core.AccessLevel;
import org.eclipse.milo.opcua.sdk.core.Reference;
import org.eclipse.milo.opcua.sdk.server.EndpointConfig;
import org.eclipse.milo.opcua.sdk.server.ManagedNamespaceWithLifecycle;
import org.eclipse.milo.opcua.sdk.server.OpcUaServer;
import org.eclipse.milo.opcua.sdk.server.OpcUaServerConfig;
import org.eclipse.milo.opcua.sdk.server.OpcUaServerConfigLimits;
import org.eclipse.milo.opcua.sdk.server.identity.AnonymousIdentityValidator;
import org.eclipse.milo.opcua.sdk.server.identity.UsernameIdentityValidator;
import org.eclipse.milo.opcua.sdk.server.items.DataItem;
import org.eclipse.milo.opcua.sdk.server.items.MonitoredItem;
import org.eclipse.milo.opcua.sdk.server.model.variables.AnalogItemType;
import org.eclipse.milo.opcua.sdk.server.nodes.UaVariableNode;
import org.eclipse.milo.opcua.sdk.server.util.SubscriptionModel;
import org.eclipse.milo.opcua.stack.core.NodeIds;
import org.eclipse.milo.opcua.stack.core.OpcUaDataType;
import org.eclipse.milo.opcua.stack.core.security.DefaultApplicationGroup;
import org.eclipse.milo.opcua.stack.core.security.DefaultCertificateManager;
import org.eclipse.milo.opcua.stack.core.security.MemoryCertificateQuarantine;
import org.eclipse.milo.opcua.stack.core.security.MemoryCertificateStore;
import org.eclipse.milo.opcua.stack.core.security.MemoryTrustListManager;
import org.eclipse.milo.opcua.stack.core.security.RsaSha256CertificateFactory;
import org.eclipse.milo.opcua.stack.core.security.SecurityPolicy;
import org.eclipse.milo.opcua.stack.core.types.builtin.DataValue;
import org.eclipse.milo.opcua.stack.core.types.builtin.LocalizedText;
import org.eclipse.milo.opcua.stack.core.types.builtin.Variant;
import org.eclipse.milo.opcua.stack.core.types.enumerated.MessageSecurityMode;
import org.eclipse.milo.opcua.stack.core.types.structured.EUInformation;
import org.eclipse.milo.opcua.stack.transport.server.tcp.OpcTcpServerTransport;
import org.eclipse.milo.opcua.stack.transport.server.tcp.OpcTcpServerTransportConfig;
import org.jspecify.annotations.Nullable;

/** An OPC UA server on loopback, for the demo and for tests. It is signed and encrypted, and trusts any client. */
public final class SimulatedPlc implements AutoCloseable {

    public static final String NAMESPACE = "urn:plant";

    private static final String APPLICATION = "urn:sluice:simulated-plc";

    /** Once for each process, so that a server which starts again is the same one. */
    private static final Certificates.Pem IDENTITY = Certificates.make("Simulated PLC", APPLICATION);

    private final int port;
    private final OpcUaServer server;
    private final Plant plant;

    /** {@code namespacesBefore} moves the plant's number. It takes the user operator with {@code password}, unless that is null. */
    public SimulatedPlc(int port, OpcUaServerConfigLimits limits, int namespacesBefore, @Nullable String password) {
        this.port = port;
        try {
            this.server = new OpcUaServer(
                    configOf(port, limits, password),
                    profile -> new OpcTcpServerTransport(
                            OpcTcpServerTransportConfig.newBuilder().build()));
        } catch (Exception e) {
            throw new IllegalStateException("The simulated PLC could not start", e);
        }
        IntStream.range(0, namespacesBefore)
                .forEach(n -> server.getNamespaceTable().add("urn:other:" + n));
        this.plant = new Plant(server);
        plant.startup();
    }

    public SimulatedPlc start() {
        server.startup().join();
        return this;
    }

    /** The body of a device that trusts it. */
    public Map<String, Object> device() {
        return Map.of(
                "protocol",
                "opc-ua",
                "endpoint",
                "opc.tcp://127.0.0.1:" + port,
                "serverCertificate",
                requireNonNull(Certificates.fingerprintIn(IDENTITY.certificate())));
    }

    /** A writable variable, which is the node {@code nsu=urn:plant;s=NAME}. */
    public UaVariableNode add(String name, Object value, @Nullable String unit) {
        return plant.add(name, value, unit);
    }

    @Override
    public void close() {
        plant.shutdown();
        server.shutdown().join();
    }

    private static OpcUaServerConfig configOf(int port, OpcUaServerConfigLimits limits, @Nullable String password)
            throws Exception {
        X509Certificate certificate = IDENTITY.parsedCertificate();
        KeyPair keys = IDENTITY.keyPair();
        var factory = new RsaSha256CertificateFactory() {
            @Override
            protected KeyPair createRsaSha256KeyPair() {
                return keys;
            }

            @Override
            protected X509Certificate[] createRsaSha256CertificateChain(KeyPair pair) {
                return new X509Certificate[] {certificate};
            }
        };
        EndpointConfig.Builder endpoint = EndpointConfig.newBuilder()
                .setBindAddress("127.0.0.1")
                .setHostname("127.0.0.1")
                .setBindPort(port)
                .setCertificate(certificate)
                .setSecurityPolicy(SecurityPolicy.Basic256Sha256)
                .setSecurityMode(MessageSecurityMode.SignAndEncrypt)
                .addTokenPolicy(
                        password == null
                                ? OpcUaServerConfig.USER_TOKEN_POLICY_ANONYMOUS
                                : OpcUaServerConfig.USER_TOKEN_POLICY_USERNAME);
        return OpcUaServerConfig.builder()
                .setApplicationUri(APPLICATION)
                .setApplicationName(LocalizedText.english("Simulated PLC"))
                .setLimits(limits)
                .setEndpoints(Set.of(endpoint.build()))
                .setIdentityValidator(
                        password == null
                                ? AnonymousIdentityValidator.INSTANCE
                                : new UsernameIdentityValidator(
                                        user -> user.getUsername().equals("operator")
                                                && user.getPassword().equals(password)))
                .setCertificateManager(new DefaultCertificateManager(
                        new MemoryCertificateQuarantine(),
                        DefaultApplicationGroup.createAndInitialize(
                                new MemoryTrustListManager(),
                                new MemoryCertificateStore(),
                                factory,
                                (chain, uri, hosts) -> {})))
                .build();
    }

    private static final class Plant extends ManagedNamespaceWithLifecycle {
        private final SubscriptionModel sampling;

        Plant(OpcUaServer server) {
            super(server, NAMESPACE);
            sampling = new SubscriptionModel(server, this);
            getLifecycleManager().addLifecycle(sampling);
        }

        UaVariableNode add(String name, Object value, @Nullable String unit) {
            UaVariableNode node = new UaVariableNode.UaVariableNodeBuilder(getNodeContext())
                    .setNodeId(newNodeId(name))
                    .setBrowseName(newQualifiedName(name))
                    .setDisplayName(LocalizedText.english(name))
                    .setDataType(requireNonNull(OpcUaDataType.fromBackingClass(value.getClass()))
                            .getNodeId())
                    .setTypeDefinition(NodeIds.BaseDataVariableType)
                    .setAccessLevel(AccessLevel.READ_WRITE)
                    .setUserAccessLevel(AccessLevel.READ_WRITE)
                    .setValue(new DataValue(new Variant(value)))
                    .buildAndAdd();
            node.addReference(
                    new Reference(node.getNodeId(), NodeIds.Organizes, NodeIds.ObjectsFolder.expanded(), false));
            if (unit != null) {
                node.setProperty(
                        AnalogItemType.ENGINEERING_UNITS,
                        new EUInformation(NAMESPACE, -1, LocalizedText.english(unit), LocalizedText.english(unit)));
            }
            return node;
        }

        @Override
        public void onDataItemsCreated(List<DataItem> items) {
            sampling.onDataItemsCreated(items);
        }

        @Override
        public void onDataItemsModified(List<DataItem> items) {
            sampling.onDataItemsModified(items);
        }

        @Override
        public void onDataItemsDeleted(List<DataItem> items) {
            sampling.onDataItemsDeleted(items);
        }

        @Override
        public void onMonitoringModeChanged(List<MonitoredItem> items) {
            sampling.onMonitoringModeChanged(items);
        }
    }
}
