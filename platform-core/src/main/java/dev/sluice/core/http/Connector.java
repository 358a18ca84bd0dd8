package dev.sluice.core.http;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.sluice.core.loop.Threads;
import io.netty.bootstrap.Bootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoop;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.netty.handler.proxy.ProxyHandler;
import io.netty.handler.ssl.SslHandler;
import io.netty.resolver.NoopAddressResolverGroup;
import io.netty.util.concurrent.Future;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URISyntaxException;
import java.net.UnknownHostException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLHandshakeException;
import org.apache.hc.client5.http.ssl.HttpsSupport;
import org.apache.hc.core5.net.URIAuthority;
import org.jspecify.annotations.Nullable;

/** Opens a connection for a call: to the first of its host's addresses that answers, through a proxy and TLS where they apply. */
final class Connector {

    private static final int CONNECT_MILLIS = 10_000;

    /** {@code proxy} is the one that reads the requests, which one that tunnels doesn't. */
    record Opened(Channel channel, @Nullable HttpProxy proxy) {}

    /** {@code addresses} are the proxy's, if there is one. */
    private record Destination(
            String host, int port, boolean secure, @Nullable HttpProxy proxy, List<InetAddress> addresses) {}

    private final SSLContext tls;

    /** The JDK's resolver blocks. */
    private final Executor resolving = Executors.newCachedThreadPool(Threads.named("http-names"));

    Connector(SSLContext tls) {
        this.tls = tls;
    }

    /** It completes on the loop. A call that fails closes the connection, however far that has got. */
    CompletableFuture<Opened> open(HttpCall call, EventLoop loop) {
        return CompletableFuture.supplyAsync(() -> resolve(call.route()), resolving)
                .thenComposeAsync(
                        to -> connect(call, loop, to, 0)
                                .thenCompose(channel -> to.secure()
                                        ? shakeHands(channel, to)
                                        : completedFuture(new Opened(
                                                channel,
                                                to.proxy() == null || to.proxy().socks() ? null : to.proxy()))),
                        loop)
                // A name that does not resolve fails on another thread.
                .whenCompleteAsync((opened, failure) -> {}, loop);
    }

    private static Destination resolve(HttpCall.Route route) {
        try {
            URIAuthority authority = URIAuthority.create(route.authority());
            String host = authority.getHostName();
            int usualPort = route.isSecure() ? 443 : 80;
            HttpProxy proxy = HttpProxy.of(route);
            // A proxy resolves the name for itself, so all that can be done is to look first.
            List<InetAddress> own =
                    route.publicOnly() || proxy == null ? addressesOf(host, route.publicOnly()) : List.of();
            return new Destination(
                    host,
                    authority.getPort() < 0 ? usualPort : authority.getPort(),
                    route.isSecure(),
                    proxy,
                    proxy == null ? own : addressesOf(proxy.address().getHostString(), false));
        } catch (UnknownHostException | URISyntaxException e) {
            throw new CompletionException(e);
        }
    }

    private static List<InetAddress> addressesOf(String host, boolean publicOnly) throws UnknownHostException {
        List<InetAddress> addresses = List.of(InetAddress.getAllByName(host));
        if (publicOnly && addresses.stream().anyMatch(PublicAddresses::isPrivate)) {
            throw new PublicAddresses.PrivateAddressException();
        }
        return addresses;
    }

    private CompletableFuture<Channel> connect(HttpCall call, EventLoop loop, Destination to, int attempt) {
        HttpProxy proxy = to.proxy();
        var next = new InetSocketAddress(
                to.addresses().get(attempt),
                proxy == null ? to.port() : proxy.address().getPort());
        ProxyHandler tunnel = proxy == null ? null : proxy.tunnel(next, to.secure());
        ChannelFuture connecting = new Bootstrap()
                .group(loop)
                .channel(NioSocketChannel.class)
                .resolver(NoopAddressResolverGroup.INSTANCE)
                .option(ChannelOption.CONNECT_TIMEOUT_MILLIS, CONNECT_MILLIS)
                .option(ChannelOption.ALLOW_HALF_CLOSURE, !to.secure())
                .handler(new ChannelInitializer<>() {
                    @Override
                    protected void initChannel(Channel channel) {
                        Optional.ofNullable(tunnel).ifPresent(channel.pipeline()::addLast);
                        channel.pipeline().addLast(new HttpConnection.Opening());
                    }
                })
                .connect(tunnel == null ? next : InetSocketAddress.createUnresolved(to.host(), to.port()));
        Channel channel = connecting.channel();
        var unused = call.reply().whenComplete((reply, failure) -> {
            if (failure != null) {
                HttpConnection.close(channel);
            }
        });
        return whenDone(connecting)
                .thenCompose(
                        connected -> tunnel == null ? completedFuture(connected) : whenDone(tunnel.connectFuture()))
                .thenApply(connected -> channel)
                .exceptionallyCompose(failure ->
                        attempt + 1 < to.addresses().size() && !call.reply().isDone()
                                ? connect(call, loop, to, attempt + 1)
                                : CompletableFuture.failedFuture(failure));
    }

    /** The JDK's own check of the host name refuses any with an underscore. */
    private CompletableFuture<Opened> shakeHands(Channel channel, Destination to) {
        SSLEngine engine = tls.createSSLEngine(to.host(), to.port());
        engine.setUseClientMode(true);
        var handler = new SslHandler(engine);
        channel.pipeline().addBefore(channel.pipeline().lastContext().name(), null, handler);
        return whenDone(handler.handshakeFuture()).handle((done, failure) -> {
            if (failure != null || !HttpsSupport.getDefaultHostnameVerifier().verify(to.host(), engine.getSession())) {
                IOException refusal = new SSLHandshakeException("No trusted connection to " + to.host());
                throw new CompletionException(refusal.initCause(failure));
            }
            return new Opened(channel, null);
        });
    }

    private static CompletableFuture<Boolean> whenDone(Future<?> step) {
        var done = new CompletableFuture<Boolean>();
        step.addListener(ended -> {
            if (ended.isSuccess()) {
                done.complete(true);
            } else {
                done.completeExceptionally(ended.cause());
            }
        });
        return done;
    }
}
