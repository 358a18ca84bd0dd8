package dev.sluice.core.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.Proxy;
import java.net.ProxySelector;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketAddress;
import java.net.SocketTimeoutException;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import javax.net.ssl.SSLHandshakeException;
import org.assertj.core.api.ThrowingConsumer;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Replies as servers really write them, byte for byte. */
class HttpCallerTest {

    @AutoClose
    private final HttpCaller caller;

    @AutoClose
    private final ServerSocket listener;

    HttpCallerTest() throws Exception {
        caller = new HttpCaller(new HttpSettings(null));
        listener = new ServerSocket(0, 5, InetAddress.getLoopbackAddress());
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "HTTP/1.1 201 Created\r\nContent-Length: 5\r\n\r\nhello",
                "HTTP/1.1 201\r\nTransfer-Encoding: chunked\r\n\r\n2\r\nhe\r\n3\r\nllo\r\n0\r\nTrailer: x\r\n\r\n",
                "HTTP/1.0 201 Created\r\n\r\nhello",
                "HTTP/1.1 201 Created\r\n\r\nhello",
                "HTTP/1.1 201 Created\nContent-Length: 5\n\nhello",
                "HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 103 Early Hints\r\n\r\nHTTP/1.1 201 Created\r\nContent-Length: 5\r\n\r\nhello"
            })
    void aWholeReplyIsReadHoweverItsEndIsMarked(String bytes) throws IOException {
        for (int connection = 0; connection < 2; connection++) {
            CompletableFuture<List<String>> served = serve(bytes);

            Reply reply = call(request("http", "/"));

            assertThat(List.of(reply.status(), reply.body(), reply.extent()))
                    .containsExactly(201, "hello", Reply.Extent.WHOLE);
            served.join();
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "SSH-2.0-OpenSSH_9.2\r\n",
                "HTTP/1.1 200 OK\r\nContent-Le",
                "HTTP/1.1 200 OK\r\nContent-Length: 50\r\n\r\nhello",
                "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n5\r\nhello\r\n"
            })
    void oneThatBreaksOffIsNoReply(String bytes) {
        var unused = serve(bytes);

        assertThatThrownBy(() -> call(request("http", "/")))
                .isInstanceOf(IOException.class)
                .isNotInstanceOf(SocketTimeoutException.class);
    }

    @Test
    void aRequestNamesItsHostAndItsLength() throws IOException {
        CompletableFuture<List<String>> head = serve("HTTP/1.1 204 No Content\r\n\r\n");

        call(request("http", "/stra\u00dfe/a%2Fb?q=%20#part")
                .with("X-Note", " padded ")
                .with("user-agent", "mine"));

        assertThat(head.join())
                .containsExactlyInAnyOrder(
                        "POST /stra%C3%9Fe/a%2Fb?q=%20 HTTP/1.1",
                        "Host: 127.0.0.1:" + listener.getLocalPort(),
                        "X-Note: padded",
                        "user-agent: mine",
                        "Content-Length: 0");
    }

    @Test
    void eachWayOfNotConnectingHasItsOwnException() throws IOException {
        assertThatThrownBy(() -> call(request("http", "/").withPublicOnly(true)))
                .isInstanceOf(PublicAddresses.PrivateAddressException.class);

        CompletableFuture<Reply> reply = caller.send(request("https", "/"), Duration.ofSeconds(20), 100);
        try (Socket connection = listener.accept()) {
            connection.getOutputStream().write("HTTP/1.1 400 Bad Request\r\n\r\n".getBytes(UTF_8));
            assertThatThrownBy(reply::join).cause().isInstanceOf(SSLHandshakeException.class);
        }

        listener.close();
        assertThatThrownBy(() -> call(request("http", "/"))).isInstanceOf(ConnectException.class);
    }

    @Test
    void aSocksProxyIsNotBypassed() throws IOException {
        var socks = new Proxy(Proxy.Type.SOCKS, listener.getLocalSocketAddress());
        var unused = through(
                socks, () -> caller.send(to("http://127.0.0.1:9/x"), Duration.ofSeconds(20), 100), connection -> {
                    InputStream in = connection.getInputStream();
                    assertThat(in.readNBytes(3)).containsExactly(5, 1, 0);
                    connection.getOutputStream().write(new byte[] {5, 0});
                    assertThat(new String(in.readNBytes(16), UTF_8)).isEqualTo("\5\1\0\3\t127.0.0.1\0\t");
                    connection.getOutputStream().write(new byte[] {5, 0, 0, 1, 0, 0, 0, 0, 0, 0});
                    assertThat(new BufferedReader(new InputStreamReader(in, UTF_8)).readLine())
                            .isEqualTo("POST /x HTTP/1.1");
                });
    }

    private <T> T through(Proxy proxy, Supplier<T> call, ThrowingConsumer<Socket> serve) throws IOException {
        ProxySelector usual = ProxySelector.getDefault();
        ProxySelector.setDefault(new ProxySelector() {
            @Override
            public List<Proxy> select(URI uri) {
                return List.of(uri.getPort() == 9 ? proxy : Proxy.NO_PROXY);
            }

            @Override
            public void connectFailed(URI uri, SocketAddress address, IOException failure) {}
        });
        T result = call.get();
        listener.setSoTimeout(20_000);
        try (Socket connection = listener.accept()) {
            serve.accept(connection);
            return result;
        } finally {
            ProxySelector.setDefault(usual);
        }
    }

    private static OutboundRequest to(String url) {
        return new OutboundRequest("POST", URI.create(url), Map.of(), null);
    }

    private OutboundRequest request(String scheme, String path) {
        return to(scheme + "://127.0.0.1:" + listener.getLocalPort() + path);
    }

    private Reply call(OutboundRequest request) throws IOException {
        return caller.call(request, Duration.ofSeconds(20), 100);
    }

    /** Answers one request, hangs up, and gives the request's head. */
    private CompletableFuture<List<String>> serve(String bytes) {
        return CompletableFuture.supplyAsync(() -> {
            try (Socket connection = listener.accept()) {
                List<String> head = new BufferedReader(new InputStreamReader(connection.getInputStream(), UTF_8))
                        .lines()
                        .takeWhile(line -> !line.isEmpty())
                        .toList();
                connection.getOutputStream().write(bytes.getBytes(UTF_8));
                return head;
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        });
    }
}
