# Python's libraries stay in a folder of their own, so that they do not replace Debian's. Its prefix is /usr/local.
ARG BASE
FROM ${BASE}
COPY python /usr/local/lib/python-runtime
ENV PATH=/usr/local/bin:$PATH LANG=C.UTF-8
RUN cd /usr/local && runtime=$PWD/lib/python-runtime && python=$(basename "$(realpath $runtime/bin/python3)") \
  && cp $runtime/bin/$python bin/ && ln -s $python bin/python3 && ln -s python3 bin/python \
  && ln -s $runtime/lib/$python lib/ && ln -s $runtime/include/$python include/ \
  && ln -sf /etc/ssl/certs/ca-certificates.crt $runtime/ssl/cert.pem \
  && sed "1s|.*|#!/usr/local/bin/$python|" $runtime/bin/pip > bin/pip3 && chmod +x bin/pip3 && ln -s pip3 bin/pip \
  && python -c 'import ssl, sqlite3, ctypes, sys; assert sys.prefix == "/usr/local"' && pip --version
CMD ["python3"]
