name: Publish the image
on:
  push:
    tags: ["v*"]
permissions:
  contents: read
  packages: write
jobs:
  publish:
    runs-on: ubuntu-latest
    strategy:
      matrix:
        include:
          - { suffix: "", device: cpu }
          - { suffix: "-cuda", device: cuda }
    env:
      SUFFIX: ${{ matrix.suffix }}
      DEVICE: ${{ matrix.device }}
      TOKEN: ${{ secrets.GITHUB_TOKEN }}
    steps:
      - uses: actions/checkout@v4
      - name: Make room for the CUDA libraries
        if: matrix.device == 'cuda'
        run: sudo rm -rf /usr/local/lib/android /usr/share/dotnet
      - name: Build, try and push
        run: |
          image="ghcr.io/${GITHUB_REPOSITORY,,}:${GITHUB_REF_NAME#v}$SUFFIX"
          docker build -t "$image" --build-arg DEVICE="$DEVICE" containers
          docker run --rm -v "$PWD/bin:/pipeline:ro" "$image" /pipeline/karyoflow_task.py demo --outdir /tmp/demo
          echo "$TOKEN" | docker login ghcr.io --username "$GITHUB_ACTOR" --password-stdin
          docker push "$image"
