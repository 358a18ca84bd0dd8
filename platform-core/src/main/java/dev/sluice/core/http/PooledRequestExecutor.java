package dev.sluice.core.http;

import java.io.IOException;
import java.net.Socket;
import java.net.SocketException;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import org.apache.hc.client5.http.io.ManagedHttpClientConnection;
import org.apache.hc.core5.http.ClassicHttpRequest;
import org.apache.hc.core5.http.ClassicHttpResponse;
import org.apache.hc.core5.http.HttpException;
import org.apache.hc.core5.http.HttpStatus;
import org.apache.hc.core5.http.NoHttpResponseException;
import org.apache.hc.core5.http.impl.io.HttpRequestExecutor;
import org.apache.hc.core5.http.io.HttpClientConnection;
import org.apache.hc.core5.http.io.HttpResponseInformationCallback;
import org.apache.hc.core5.http.message.MessageSupport;
import org.apache.hc.core5.http.protocol.HttpContext;
import org.jspecify.annotations.Nullable;

/**
 * Tells a request that met a closed connection, and so can be sent again, from one that the target may have read before
 * it hung up. The library reports both alike, and closes the socket that could say which it was.
 */
final class PooledRequestExecutor extends HttpRequestExecutor {

    /** The target can't have read the whole request. */
    static final class NeverReadException extends IOException {
        private static final long serialVersionUID = 1;

        NeverReadException(IOException cause) {
            super(cause);
        }
    }

    private static final Duration TIME_FOR_A_RESET = Duration.ofMillis(100);

    @Override
    public ClassicHttpResponse execute(
            ClassicHttpRequest request,
            HttpClientConnection connection,
            @Nullable HttpResponseInformationCallback callback,
            HttpContext context)
            throws IOException, HttpException {
        if (connection.getEndpointDetails().getRequestCount() == 0) {
            return super.execute(request, connection, callback, context);
        }
        try {
            connection.sendRequestHeader(request);
            connection.sendRequestEntity(request);
            connection.flush();
        } catch (SocketException e) {
            throw new NeverReadException(e);
        }
        try {
            return receive(request, connection);
        } catch (NoHttpResponseException e) {
            throw bounced(connection) ? new NeverReadException(e) : e;
        }
    }

    private static ClassicHttpResponse receive(ClassicHttpRequest request, HttpClientConnection connection)
            throws IOException, HttpException {
        ClassicHttpResponse response = connection.receiveResponseHeader();
        while (response.getCode() < HttpStatus.SC_SUCCESS) {
            response = connection.receiveResponseHeader();
        }
        if (MessageSupport.canResponseHaveBody(request.getMethod(), response)) {
            connection.receiveResponseEntity(response);
        }
        return response;
    }

    /**
     * A peer that closes after reading sends only its end of stream. One that had closed before also answers the request
     * with a reset, which fails our next write. TLS writes by itself on closing, so there a reset proves nothing.
     */
    private static boolean bounced(HttpClientConnection connection) {
        if (!(connection instanceof ManagedHttpClientConnection managed) || managed.getSSLSession() != null) {
            return false;
        }
        LockSupport.parkNanos(TIME_FOR_A_RESET.toNanos());
        Socket socket = managed.getSocket();
        if (socket == null) {
            return false;
        }
        try {
            socket.getOutputStream().write('\n');
            return false;
        } catch (IOException e) {
            return !socket.isClosed();
        }
    }
}
