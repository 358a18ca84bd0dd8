package dev.sluice.core.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.handler.codec.http.DefaultHttpHeaders;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.proxy.HttpProxyHandler;
import io.netty.handler.proxy.ProxyHandler;
import io.netty.handler.proxy.Socks5ProxyHandler;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.ProxySelector;
import java.net.URI;
import java.util.Base64;
import org.jspecify.annotations.Nullable;

/** A proxy that the JVM's settings name. {@code headers} sign in to it. */
record HttpProxy(InetSocketAddress address, boolean socks, HttpHeaders headers) {

    static @Nullable HttpProxy of(HttpCall.Route route) {
        return ProxySelector.getDefault().select(URI.create(route.scheme() + "://" + route.authority())).stream()
                .findFirst()
                .filter(proxy -> proxy.type() != Proxy.Type.DIRECT)
                .map(proxy -> new HttpProxy(
                        (InetSocketAddress) proxy.address(),
                        proxy.type() == Proxy.Type.SOCKS,
                        signIn((InetSocketAddress) proxy.address(), route)))
                .orElse(null);
    }

    /** Null if the proxy reads the requests itself. */
    @Nullable
    ProxyHandler tunnel(InetSocketAddress resolved, boolean secure) {
        if (socks) {
            return new Socks5ProxyHandler(
                    resolved,
                    System.getProperty("java.net.socks.username"),
                    System.getProperty("java.net.socks.password"));
        }
        return secure ? new HttpProxyHandler(resolved, headers) : null;
    }

    /** One proxy for both schemes may have its user under either. */
    private static HttpHeaders signIn(InetSocketAddress address, HttpCall.Route route) {
        String other = route.isSecure() ? "http" : "https";
        boolean sharesUser = System.getProperty(route.scheme() + ".proxyUser") == null
                && address.getHostString().equals(System.getProperty(other + ".proxyHost"));
        String scheme = sharesUser ? other : route.scheme();
        String user = System.getProperty(scheme + ".proxyUser");
        var headers = new DefaultHttpHeaders();
        if (user != null) {
            String pair = user + ":" + System.getProperty(scheme + ".proxyPassword", "");
            headers.set("Proxy-Authorization", "Basic " + Base64.getEncoder().encodeToString(pair.getBytes(UTF_8)));
        }
        return headers;
    }
}
