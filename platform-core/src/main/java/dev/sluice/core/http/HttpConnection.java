package dev.sluice.core.http;

import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.channel.socket.ChannelInputShutdownEvent;
import io.netty.channel.socket.DuplexChannel;
import io.netty.handler.codec.http.HttpClientCodec;
import io.netty.handler.codec.http.HttpContent;
import io.netty.handler.codec.http.HttpDecoderConfig;
import io.netty.handler.codec.http.HttpObject;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.handler.codec.http.HttpStatusClass;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.LastHttpContent;
import io.netty.handler.ssl.SslCloseCompletionEvent;
import io.netty.handler.timeout.IdleStateEvent;
import io.netty.handler.timeout.IdleStateHandler;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Carries one call at a time. It sends a request again only if the target can't have read it. */
final class HttpConnection extends SimpleChannelInboundHandler<HttpObject> {

    /** Shorter than servers usually wait, so that it is we who close an idle connection and no request races with that. */
    private static final long LONGEST_IDLE_MILLIS = 1500;

    /** After this the host's name is resolved again. */
    private static final Duration LONGEST_LIFE = Duration.ofMinutes(5);

    private static final long MILLIS_FOR_A_RESET = 100;

    private static final HttpDecoderConfig LENIENT = new HttpDecoderConfig()
            .setMaxInitialLineLength(8192)
            .setMaxHeaderSize(256 * 1024)
            .setValidateHeaders(false)
            .setStrictLineParsing(false)
            .setAllowDuplicateContentLengths(true);

    /** Holds the place while a connection opens, whose faults reach the call through the steps that fail. */
    static final class Opening extends ChannelInboundHandlerAdapter {

        @Override
        public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
            close(context.channel());
        }
    }

    private final ConnectionPool pool;
    private final HttpCall.Route route;
    private final Channel channel;
    private final @Nullable HttpProxy proxy;
    private final long openedAt = System.nanoTime();
    private boolean reused;
    private boolean written;
    private @Nullable HttpCall call;
    private @Nullable HttpResponse head;
    private ByteArrayOutputStream body = new ByteArrayOutputStream(0);

    HttpConnection(ConnectionPool pool, HttpCall.Route route, Connector.Opened opened) {
        this.pool = pool;
        this.route = route;
        this.channel = opened.channel();
        this.proxy = opened.proxy();
        channel.pipeline().removeLast();
        channel.pipeline()
                .addLast(
                        new IdleStateHandler(LONGEST_IDLE_MILLIS, 0, 0, TimeUnit.MILLISECONDS),
                        new HttpClientCodec(LENIENT, false, false),
                        this);
    }

    static void close(Channel channel) {
        var unused = channel.close();
    }

    void send(HttpCall next) {
        call = next;
        head = null;
        written = false;
        var unused = next.reply().whenComplete((reply, failure) -> {
            if (failure != null && next.equals(call)) {
                drop();
            }
        });
        if (next.reply().isDone()) {
            return;
        }
        try {
            var unusedWrite =
                    channel.writeAndFlush(next.encode(proxy)).addListener(write -> wrote(next, write.cause()));
        } catch (IllegalArgumentException unsendable) {
            next.fail(unsendable);
        }
    }

    @Override
    protected void channelRead0(ChannelHandlerContext context, HttpObject part) {
        HttpCall present = call;
        if (present == null || part.decoderResult().isFailure()) {
            fail(new IOException("The reply is no HTTP, or is cut short"));
            return;
        }
        if (part instanceof HttpResponse response) {
            head = response.status().codeClass() == HttpStatusClass.INFORMATIONAL ? null : response;
        }
        HttpResponse response = head;
        if (response != null && part instanceof HttpContent content) {
            int wanted = Math.min(content.content().readableBytes(), present.maxReplyBytes() + 1 - body.size());
            body.writeBytes(
                    ByteBufUtil.getBytes(content.content(), content.content().readerIndex(), wanted));
            if (part instanceof LastHttpContent || body.size() > present.maxReplyBytes()) {
                finish(present, response);
            }
        }
    }

    @Override
    public void userEventTriggered(ChannelHandlerContext context, Object event) {
        if (event instanceof ChannelInputShutdownEvent) {
            hungUp();
        } else if (event instanceof SslCloseCompletionEvent) {
            // Closing also ends a reply that states no length.
            pool.forget(route, this);
            close(channel);
        } else if (event instanceof IdleStateEvent && call == null) {
            drop();
        }
    }

    @Override
    public void channelInactive(ChannelHandlerContext context) {
        fail(new EOFException());
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
        fail(cause);
    }

    private void wrote(HttpCall sent, @Nullable Throwable failure) {
        if (!sent.equals(call)) {
            return;
        }
        if (failure == null) {
            written = true;
        } else if (reused && head == null) {
            sendAgain(sent);
        } else {
            fail(failure);
        }
    }

    /**
     * A peer that closes after reading sends only its end of stream. One that had closed before also answers the request
     * with a reset, which fails our next write. TLS writes by itself on closing, so there a reset would prove nothing.
     */
    private void hungUp() {
        HttpCall sent = call;
        if (sent == null || !reused || head != null) {
            fail(new EOFException());
            return;
        }
        var unused = channel.eventLoop().schedule(() -> probe(sent), MILLIS_FOR_A_RESET, TimeUnit.MILLISECONDS);
    }

    private void probe(HttpCall sent) {
        if (!sent.equals(call)) {
            return;
        }
        var unused = channel.pipeline()
                .firstContext()
                .writeAndFlush(Unpooled.wrappedBuffer(new byte[] {'\n'}))
                .addListener(write -> {
                    if (write.isSuccess() || !sent.equals(call)) {
                        fail(new EOFException());
                    } else {
                        sendAgain(sent);
                    }
                });
    }

    /** Each time uses up a pooled connection, and a new one never asks for another. */
    private void sendAgain(HttpCall sent) {
        drop();
        pool.send(sent);
    }

    private void finish(HttpCall done, HttpResponse response) {
        byte[] bytes = body.toByteArray();
        body = new ByteArrayOutputStream(0);
        call = null;
        reused = true;
        // A proxy resolves the name anew for each request, so it must be looked at anew.
        boolean needsNewLook = proxy != null && route.publicOnly();
        boolean fit = written
                && !needsNewLook
                && bytes.length <= done.maxReplyBytes()
                && HttpUtil.isKeepAlive(response)
                && !((DuplexChannel) channel).isInputShutdown();
        if (fit && System.nanoTime() - openedAt < LONGEST_LIFE.toNanos()) {
            pool.keep(route, this);
        } else {
            drop();
        }
        done.reply().complete(ReplyDecoder.decode(response, bytes, done.maxReplyBytes()));
    }

    private void fail(Throwable cause) {
        HttpCall failed = call;
        drop();
        if (failed != null) {
            failed.fail(cause);
        }
    }

    private void drop() {
        call = null;
        pool.forget(route, this);
        close(channel);
    }
}
